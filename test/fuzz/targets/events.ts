// What each runtime says, damaged, through its adapter's reader and into a real host. No runtime is started.
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { openConversation } from "../../../src/agents/acp/conversation.ts";
import { parseEvent } from "../../../src/agents/acp/opencode/events.ts";
import { SessionEvents } from "../../../src/agents/acp/opencode/session-events.ts";
import type { ConversationContext } from "../../../src/agents/agent.ts";
import { Translator } from "../../../src/agents/claude/events.ts";
import { Tasks } from "../../../src/agents/claude/tasks.ts";
import { TurnTracker } from "../../../src/agents/claude/turn.ts";
import { UsageMeter } from "../../../src/agents/claude/usage.ts";
import { EventTranslator as CodexTranslator } from "../../../src/agents/codex/events.ts";
import { Rpc } from "../../../src/agents/codex/rpc.ts";
import { EventTranslator as CopilotTranslator } from "../../../src/agents/copilot/events.ts";
import { isConfined, parsed } from "../confinement.ts";
import { asBytes, sample, sometimesMutated } from "../inputs.ts";
import { Rig } from "../rig.ts";
import type { Round, Target } from "../round.ts";
import { ACP, CLAUDE, CODEX, COPILOT, OPENCODE } from "../seeds/events.ts";
import { checkChat } from "../well-formed.ts";

const CHATS = 15;
const LINES_PER_CHAT = 40;
const NEWLINE = Buffer.from("\n");

type Read = (line: Buffer) => void;
type OpenReader = (context: ConversationContext, round: Round) => Read | Promise<Read>;

const ignore = () => {};
const log = { warn: ignore, debug: ignore };

const fuzzing =
  (seeds: object[], openReader: OpenReader): Target =>
  async (round: Round) => {
    const rig = await new Rig(round).start();
    const line = asBytes(sometimesMutated(fc.constantFrom(...seeds), 1)).filter(isConfined);
    const lines = fc.array(line, { minLength: LINES_PER_CHAT, maxLength: LINES_PER_CHAT });
    for (const [index, output] of sample(lines, round.seed, CHATS).entries()) {
      const chat = await rig.open(`s${index}`);
      const turn = await rig.begin(chat, "a");
      const read = await openReader(turn.context, round);
      for (const bytes of output) {
        round.trying(bytes);
        read(rig.filled(bytes));
        await rig.quiet();
      }
      turn.end();
      rig.frames = [];
      await checkChat(round, rig, chat);
    }
    await (await rig.start()).result("x-hostler/usage", {});
  };

/** Pipes in place of a process. */
function pipes() {
  const child = { stdin: new PassThrough(), stdout: new PassThrough() };
  const write: Read = (line) => void child.stdout.write(Buffer.concat([line, NEWLINE]));
  return { child, exited: new Promise(ignore), write };
}

export const claude = fuzzing(CLAUDE, ({ cwd, emit }) => {
  const state = { turn: new TurnTracker(), tasks: new Tasks(), usage: new UsageMeter({}) };
  const translator = new Translator({ ...state, cwd, hiddenTools: new Set(), interrupt: ignore, reportUsage: ignore });
  return (line) => translator.translate(parsed(line)).forEach(emit);
});

export const codex = fuzzing(CODEX, ({ cwd, emit }) => {
  const translator = new CodexTranslator(cwd, "Sign in.");
  translator.addThread("s");
  const process = pipes();
  new Rpc(
    process,
    { onNotification: (each) => translator.translate(each).forEach(emit), onRequest: async () => ({}) },
    log,
  );
  return process.write;
});

export const copilot = fuzzing(COPILOT, ({ emit }) => {
  const translator = new CopilotTranslator([], undefined);
  return (line) => {
    const event = parsed(line);
    // The SDK passes on nothing else.
    if (typeof event?.type === "string") translator.translate(event).forEach(emit);
  };
});

export const acp = fuzzing(ACP, async (context, round) => {
  // The SDK prints a line for each message that it refuses.
  const { error } = console;
  console.error = ignore;
  round.onEnd(() => (console.error = error));
  const process = pipes();
  const results = { initialize: { protocolVersion: 1 }, "session/new": { sessionId: "s" } };
  process.child.stdin.on("data", (line) => {
    const { id, method } = parsed(line);
    if (results[method]) process.write(Buffer.from(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] })));
  });
  const setup = { settings: { command: "none" }, supervisor: { spawn: () => process }, log };
  const conversation = await openConversation({ setup, name: "acp", displayName: "ACP" }, context);
  await conversation.send({ text: "Go on.", literal: false, images: [] }, context.settings);
  return process.write;
});

export const opencode = fuzzing(OPENCODE, (context) => {
  const events = new SessionEvents("s", context, { directory: context.cwd, worktree: context.cwd }, async () => {});
  return (line) => {
    const event = parseEvent(line.toString());
    if (event) events.receive(event);
  };
});
