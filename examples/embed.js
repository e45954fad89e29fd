// Runs a host inside this program, with an agent of its own that asks the demo agent and shouts the answer.
//   node embed.js "hello"
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect, runTask } from "hostler/client";
import { startHost } from "hostler/host";

/** @type {import("hostler/host").Agent} */
const crier = {
  displayName: "Crier",
  description: "Passes each message on, and shouts what comes back.",
  probe: async () => ({ models: [] }),
  open: async (context) => ({
    async send(prompt) {
      const input = { provider: "demo", prompt: prompt.text, wait: true };
      // `send` only starts the turn. An event ends it.
      void context.callTool({ name: "create_session", input }).then(({ text }) => {
        context.emit({ type: "text", text: text.toUpperCase() });
        context.emit({ type: "turnEnded" });
      });
    },
    async cancel() {}, // the host ends the call, and that ends the turn
    async close() {},
  }),
};

const [text = "hello"] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "crier-"));
const host = await startHost({ dataFolder: join(folder, "data"), port: 0, agents: { crier } });
const client = await connect(host);
try {
  const { reply, chats } = await runTask(client, text, { agent: "crier", folder, terms: { allowDelegation: true } });
  console.log(chats.map(({ agent }) => agent).join(" → "));
  console.log(reply);
} finally {
  client.close();
  await host.close();
  rmSync(folder, { recursive: true });
}
