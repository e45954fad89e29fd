// All that a go-between and its tests know of each runtime's stdio.
import { join } from "node:path";
import { installedOpenCode } from "../../../src/agents/acp/opencode/binary.ts";
import type { Runtimes } from "../../../src/agents/runtimes.ts";
import { contentLength, lines, type Framing } from "./framing.ts";

export interface Dialect {
  /** The real program, and the arguments that its adapter does not add. */
  program(runtimes: Runtimes): string[];
  framing: Framing;
  /** One process serves all of the agent's chats. */
  sharesProcess: boolean;
  /** Each prompt names its conversation, so a running process can be found to have forgotten it. */
  namesConversation: boolean;
  reportsRetryDelay: boolean;

  /** Of a message from the host, to a process that was started with `args`. */
  isResume(message: any, args: string[]): boolean;

  // Of a message from the runtime.
  conversationOf(message: any): string | undefined;
  isTurnEnd(message: any): boolean;
  /** Holds a piece of a reply and no id, so that nobody could tell a repeat of it from the same words said twice. */
  isAnonymousDelta: ((message: any) => boolean) | undefined;

  /**
   * What makes it run a turn that the host did not send: the end of a background command, or a request that the
   * go-between slips in. Undefined where the wire has no such turns.
   */
  unaskedTurn: "background" | ((conversation: string) => object) | undefined;
}

const build = `${process.platform}-${process.arch}`;

const claude: Dialect = {
  program: (runtimes) => [join(runtimes.packageFolder("claude", `@anthropic-ai/claude-agent-sdk-${build}`), "claude")],
  framing: lines,
  sharesProcess: false,
  namesConversation: false,
  reportsRetryDelay: true,
  isResume: ({ request }, args) => request?.subtype === "initialize" && args.some((arg) => arg.startsWith("--resume")),
  conversationOf: (message) => message.session_id,
  isTurnEnd: ({ type }) => type === "result",
  isAnonymousDelta: undefined,
  unaskedTurn: "background",
};

const codex: Dialect = {
  program: (runtimes) => [process.execPath, join(runtimes.packageFolder("codex", "@openai/codex"), "bin", "codex.js")],
  framing: lines,
  sharesProcess: true,
  namesConversation: true,
  reportsRetryDelay: false,
  isResume: ({ method }) => method === "thread/resume",
  conversationOf: ({ params }) => params?.threadId,
  isTurnEnd: ({ method }) => method === "turn/completed",
  isAnonymousDelta: ({ method }) => method === "item/agentMessage/delta",
  unaskedTurn: (threadId) => ({
    id: "unasked",
    method: "turn/start",
    params: { threadId, input: [{ type: "text", text: "Go on." }] },
  }),
};

const copilotcli: Dialect = {
  program: (runtimes) => [
    join(runtimes.packageFolder("copilotcli", `@github/copilot-sdk-${build}`), "prebuilds", build, "copilot-runtime"),
  ],
  framing: contentLength,
  sharesProcess: true,
  namesConversation: true,
  reportsRetryDelay: false,
  isResume: ({ method }) => method === "session.resume",
  conversationOf: ({ method, params }) => (method === "session.event" ? params.sessionId : undefined),
  isTurnEnd: ({ params }) => ["assistant.idle", "session.idle"].includes(params?.event?.type),
  isAnonymousDelta: undefined,
  unaskedTurn: "background",
};

const opencode: Dialect = {
  program: (runtimes) => [installedOpenCode(runtimes), "acp"],
  framing: lines,
  sharesProcess: false,
  namesConversation: true,
  reportsRetryDelay: true,
  isResume: ({ method }) => method === "session/resume",
  conversationOf: ({ params }) => params?.sessionId,
  isTurnEnd: ({ result }) => result?.stopReason !== undefined,
  isAnonymousDelta: ({ params }) => params?.update?.sessionUpdate === "agent_message_chunk",
  // In ACP a turn is the answer to a prompt.
  unaskedTurn: undefined,
};

export const dialects: Record<string, Dialect> = { claude, codex, copilotcli, opencode };
