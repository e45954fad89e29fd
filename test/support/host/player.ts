// The commands, against an agent that does what the demo cannot.
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { startHost } from "../../../src/app/index.ts";
import { Command } from "./command.ts";
import { Sandbox } from "./sandbox.ts";
import { inTerminal } from "./terminal.ts";

/** A host whose default agent plays `play(turn)` for each prompt, and then says what that returns. */
export async function hostPlaying(play) {
  const open = async (context) => {
    const say = (text) => context.emit({ type: "text", text });
    const command = (line) => {
      const use = {
        id: randomUUID(),
        name: "sh",
        title: line,
        input: { line },
        effect: { kind: "command", command: line },
      };
      return context.requestPermission(use);
    };
    const end = (failure) => context.emit({ type: "turnEnded", failure });
    const steers = [];
    return {
      async send({ text }) {
        const steered = new Promise((resolve) => steers.push(resolve));
        play({ ...context, text, say, command, steered }).then(
          (words) => (say(words), end()),
          ({ message }) => end({ kind: "failed", message }),
        );
      },
      steer: async ({ text }) => (steers.at(-1)(text), true),
      cancel: async () => end(),
      close: async () => {},
    };
  };
  const probe = async () => ({ models: [{ id: "m", name: "M", efforts: ["low", "high"] }] });
  const agent = { displayName: "Player", description: "", capabilities: { questions: true }, probe, open };

  const sandbox = new Sandbox();
  sandbox.writeSettings({ defaultAgent: "player" });
  const start = (port) => startHost({ dataFolder: sandbox.data, port, env: sandbox.env, agents: { player: agent } });
  let host = await start(0);
  const restart = async () => {
    await host.close();
    host = await start(Number(new URL(host.url).port));
  };
  onTestFinished(async () => {
    await host.close();
    sandbox.remove();
  });
  const place = { cwd: sandbox.root, env: sandbox.env };
  const spawn = (args, env) => new Command(args, { ...place, env: { ...place.env, ...env } });
  return {
    sandbox,
    restart,
    spawn,
    run: (args, env) => spawn(args, env).finished,
    terminal: (line) => inTerminal(line, place),
  };
}
