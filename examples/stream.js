// Prints the reply as it comes. Ctrl-C stops the task.
//   node stream.js "Explain this project" claude
import { connect, runTask } from "hostler/client";
import { localHost } from "hostler/host";

const [text = "hello", agent = "demo"] = process.argv.slice(2);
const stop = new AbortController();
process.once("SIGINT", () => stop.abort());

const client = await connect(localHost());
const { outcome, spending } = await runTask(client, text, {
  agent,
  folder: process.cwd(),
  level: "read-only",
  onText: (piece) => process.stdout.write(piece),
  signal: stop.signal,
});
client.close();

console.log(`\n(${outcome}, ${spending.tokens} tokens)`);
