// The built host with the streaming agent. It sends its parent its address, and its figures whenever asked.
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { streamingAgent } from "./streaming-agent.mjs";

const { startHost } = await import(pathToFileURL(process.argv[2]).href);
const host = await startHost({ port: 0, agents: { streaming: streamingAgent } });

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const ANSWERS = {
  figures() {
    // The buffers that one collection finds dead are not counted as free until the next.
    globalThis.gc();
    globalThis.gc();
    const { heapUsed, external, rss } = process.memoryUsage();
    return { heapBytes: heapUsed + external, rssBytes: rss, cpuMs: cpuMs(), handles: readdirSync("/dev/fd").length };
  },
  spent: () => ({
    cpuMs: cpuMs(),
    writtenBytes: Number(/wchar: (\d+)/.exec(readFileSync("/proc/self/io", "utf8"))[1]),
  }),
};

process.on("message", (question) => process.send(ANSWERS[question]()));
for (const event of ["SIGTERM", "disconnect"]) process.once(event, () => host.close().then(() => process.exit()));
process.send({ url: host.url, token: host.token });
