import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../protocol/errors.ts";
import type { Conversation, ConversationContext, Prompt } from "../agent.ts";
import type { AgentEvent, AgentFailure, ToolUse } from "../events.ts";

const WORD_PAUSE_MS = 12;
const PRETEND_COMMAND = "echo hello";

const INTRODUCTION = `Hello! I am Hostler's demo agent. My replies are scripted, so I need no account and no model.

Send me "confirm" and I will ask for your permission, or "delegate" and I will hand a task to another session.
For real work, install an agent with \`hostler agents add claude\`, or codex, copilot or opencode.`;

export class DemoConversation implements Conversation {
  readonly #context: ConversationContext;
  #turn?: AbortController;

  constructor(context: ConversationContext) {
    this.#context = context;
  }

  async send(prompt: Prompt): Promise<void> {
    const turn = (this.#turn = new AbortController());
    this.#context.emit({ type: "handle", handle: "demo" });
    const signal = AbortSignal.any([turn.signal, this.#context.signal]);
    new Script(this.#context, signal).play(prompt).then(
      () => this.#end(turn),
      (error: unknown) => signal.aborted || this.#end(turn, { kind: "failed", message: messageOf(error) }),
    );
  }

  async cancel(): Promise<void> {
    if (this.#turn) this.#end(this.#turn);
  }

  async close(): Promise<void> {
    this.#turn?.abort();
  }

  #end(turn: AbortController, failure?: AgentFailure): void {
    if (turn.signal.aborted) return;
    turn.abort();
    this.#context.emit({ type: "turnEnded", failure, checkpoint: "demo" });
  }
}

/** One turn. Each step rejects once `signal` is aborted, so nothing is said after that. */
class Script {
  readonly #context: ConversationContext;
  readonly #signal: AbortSignal;

  constructor(context: ConversationContext, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
  }

  async play({ text, literal }: Prompt): Promise<void> {
    // Acting on another agent's words could make two demos delegate to each other without end.
    if (literal) return this.#say("Message received. I am the scripted demo agent, so this is my whole answer.");
    const confirms = /\bconfirm/i.test(text);
    const delegates = /\bdelegat/i.test(text);
    if (confirms) await this.#confirm();
    if (delegates) await this.#delegate();
    if (!confirms && !delegates) await this.#say(INTRODUCTION);
  }

  async #confirm(): Promise<void> {
    await this.#say("This is scripted: I will ask to run a command, and only pretend to run it.");
    const use: ToolUse = {
      id: randomUUID(),
      name: "pretend_command",
      title: `Pretend to run ${PRETEND_COMMAND}`,
      input: { command: PRETEND_COMMAND },
      effect: { kind: "command", command: PRETEND_COMMAND },
    };
    this.#emit({ type: "toolStarted", use });
    const decision = await this.#context.requestPermission(use);
    this.#emit({
      type: "toolEnded",
      id: use.id,
      ok: decision.allowed,
      output: decision.allowed ? "hello" : decision.reason,
    });
    await this.#say(decision.allowed ? "That was allowed, so a real agent would have run it." : "That was refused.");
  }

  async #delegate(): Promise<void> {
    await this.#say("My words are scripted, but this delegation is real: I will start a session and wait for it.");
    this.#signal.throwIfAborted();
    const input = { prompt: "Say hello to the session that started you.", wait: true };
    const { ok, text } = await this.#context.callTool({ id: randomUUID(), name: "create_session", input });
    await this.#say(ok ? `This came back:\n\n> ${childsAnswerIn(text)}` : `That did not work:\n\n${text}`);
  }

  async #say(text: string): Promise<void> {
    const blockId = randomUUID();
    for (const word of text.split(/(?<=\s)(?=\S)/)) {
      await setTimeout(WORD_PAUSE_MS);
      this.#emit({ type: "text", text: word, blockId });
    }
  }

  #emit(event: AgentEvent): void {
    this.#signal.throwIfAborted();
    this.#context.emit(event);
  }
}

/** The last line of a tool's result is JSON. A child that was stopped has no answer in it. */
function childsAnswerIn(result: string): string {
  const json = result.slice(result.lastIndexOf("\n") + 1);
  const { results } = JSON.parse(json) as { results?: { text?: string }[] };
  return results?.[0]?.text || json;
}
