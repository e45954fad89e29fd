// Runs one task in this folder, with all that it delegates, and prints the reply.
//   node run-task.js "Explain this project" claude
import { connect, runTask } from "hostler/client";
import { localHost } from "hostler/host";

const [text = "hello", agent = "demo"] = process.argv.slice(2);

const client = await connect(localHost());
const { outcome, reply, error } = await runTask(client, text, { agent, folder: process.cwd(), level: "read-only" });
client.close();

console.log(reply);
if (outcome !== "completed") throw new Error(error);
