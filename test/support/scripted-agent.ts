// An agent with no model: a function of the test's plays each turn, at once or step by step.
import { randomUUID } from "node:crypto";
import type {
  Agent,
  AgentCapabilities,
  ConversationContext,
  HostToolResult,
  PermissionDecision,
} from "../../src/app/index.ts";

export interface ToolAnswer extends HostToolResult {
  /** The JSON on the result's last line, if there is any. */
  data: any;
  /** The first link to a chat in the result. */
  link: string;
}

export class ScriptedTurn {
  /** The prompt, as a model would get it. */
  readonly text: string;
  readonly context: ConversationContext;
  /** The messages that were steered into it. */
  readonly steers: string[] = [];
  isOver = false;
  /** Replace it for a runtime that is slow to take a steer, or turns it down. */
  takeSteer = async (text: string): Promise<boolean> => !this.isOver && this.steers.push(text) > 0;

  constructor(context: ConversationContext, text: string) {
    this.context = context;
    this.text = text;
  }

  say(text: string): void {
    this.context.emit({ type: "text", text });
  }

  spend(tokens: number, costUsd?: number): void {
    this.context.emit({ type: "usage", inputTokens: tokens, outputTokens: 0, costUsd });
  }

  /** Asks, as a runtime would, whether it may run a command. */
  requestCommand(command: string): Promise<PermissionDecision> {
    const effect = { kind: "command", command } as const;
    return this.context.requestPermission({ id: randomUUID(), name: "sh", title: command, input: { command }, effect });
  }

  /** Calls a host tool, which may refuse. */
  async attempt(name: string, input: object, id: string = randomUUID()): Promise<ToolAnswer> {
    return readAnswer(await this.context.callTool({ id, name, input }));
  }

  /** Calls a host tool, and throws if it refuses. */
  async call(name: string, input: object, id?: string): Promise<ToolAnswer> {
    const answer = await this.attempt(name, input, id);
    if (!answer.ok) throw new Error(`${name} failed: ${answer.text}`);
    return answer;
  }

  end(finalText?: string): void {
    if (this.isOver) return;
    if (finalText) this.say(finalText);
    this.isOver = true;
    this.context.emit({ type: "turnEnded" });
  }

  fail(message: string): void {
    if (this.isOver) return;
    this.isOver = true;
    this.context.emit({ type: "turnEnded", failure: { kind: "failed", message } });
  }
}

export function readAnswer(result: HostToolResult): ToolAnswer {
  const lastLine = result.text.split("\n").at(-1)!;
  const link = /agent-host-session:\/\/[^\s")]+/.exec(result.text)?.[0] as string;
  return { ...result, link, data: lastLine.startsWith("{") ? JSON.parse(lastLine) : undefined };
}

/** A turn runs until `play`, or the test later, calls its `end` or `fail`. If `play` throws, the turn fails. */
export function scriptedAgent(
  play: (turn: ScriptedTurn) => unknown,
  { steers = false, ...capabilities }: AgentCapabilities & { steers?: boolean } = {},
): Agent {
  return {
    displayName: "Scripted",
    description: "Does what the test says.",
    capabilities: { resume: true, ...capabilities },
    probe: async () => ({ models: [{ id: "m-1", name: "Model One" }] }),
    async open(context) {
      let turn: ScriptedTurn;
      const steer = ({ text }: { text: string }) => turn.takeSteer(text);
      return {
        async send({ text }) {
          const current = (turn = new ScriptedTurn(context, text));
          context.emit({ type: "handle", handle: "scripted" });
          void (async () => play(current))().catch((error) => current.fail(String(error)));
        },
        steer: steers ? steer : undefined,
        cancel: async () => turn.end(),
        close: async () => {},
      };
    },
  };
}
