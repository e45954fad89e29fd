// Asks several agents at once, and has the first sum up their answers.
//   node fan-out.js "What is the riskiest code here?" claude codex copilot
import { connect, runTask } from "hostler/client";
import { localHost } from "hostler/host";

const [question = "hello", ...named] = process.argv.slice(2);
const agents = named.length > 0 ? named : ["demo", "demo"];

const client = await connect(localHost());
/** @type {import("hostler/client").RunOptions} */
const options = { folder: process.cwd(), level: "read-only", terms: { limits: { tokens: 500_000 } } };

const answers = await Promise.all(
  agents.map(async (agent) => {
    const { outcome, reply, error } = await runTask(client, question, { ...options, agent });
    console.log(`${agent}: ${outcome}`);
    return `<answer from="${agent}">\n${error ?? reply}\n</answer>`;
  }),
);
const request = ["Sum up these answers.", ...answers].join("\n\n");
const summary = await runTask(client, request, { ...options, agent: agents[0] });
client.close();

console.log(summary.error ?? summary.reply);
