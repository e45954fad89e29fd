// The built host with the streaming agent. It sends its parent its address, and its figures whenever asked.
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { streamingAgent } from "./streaming-agent.mjs";

const { startHost } = await import(pathToFileURL(process.argv[2]).href);
const host = await startHost({ port: 0, agents: { streaming: streamingAgent } });

process.on("message", () => {
  // The buffers that one collection finds dead are not counted as free until the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  const handles = readdirSync("/dev/fd").length;
  process.send({ heapBytes: heapUsed + external, rssBytes: rss, cpuMs: (user + system) / 1000, handles });
});
for (const event of ["SIGTERM", "disconnect"]) process.once(event, () => host.close().then(() => process.exit()));
process.send({ url: host.url, token: host.token });
