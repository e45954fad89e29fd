import { MAX_SCROLLBACK } from "../limits.ts";
import { compact, ignoreUnknown, keepIfSame, patch, update } from "./immutable.ts";

export type TerminalClaim =
  | { kind: "client"; clientId: string }
  | { kind: "session"; session: string; chat: string; turnId?: string; toolCallId?: string };

export type TerminalContent =
  | { type: "unclassified"; value: string }
  | {
      type: "command";
      commandId: string;
      commandLine: string;
      output: string;
      /** In milliseconds since the epoch. */
      timestamp: number;
      isComplete: boolean;
      exitCode?: number;
      durationMs?: number;
    };

export interface TerminalState {
  title: string;
  cwd?: string;
  cols?: number;
  rows?: number;
  isPty?: boolean;
  supportsCommandDetection?: boolean;
  lifecycle: { status: "running" | "exited"; exitCode?: number };
  claim: TerminalClaim;
  content: TerminalContent[];
}

export type TerminalAction =
  | { type: "terminal/data"; data: string }
  | { type: "terminal/input"; data: string }
  | { type: "terminal/resized"; cols: number; rows: number }
  | { type: "terminal/claimed"; claim: TerminalClaim }
  | { type: "terminal/titleChanged"; title: string }
  | { type: "terminal/cleared" }
  | { type: "terminal/cwdChanged"; cwd: string }
  | { type: "terminal/exited"; exitCode?: number }
  | { type: "terminal/commandDetectionAvailable" }
  | { type: "terminal/commandExecuted"; commandId: string; commandLine: string; timestamp: number }
  | { type: "terminal/commandFinished"; commandId: string; exitCode?: number; durationMs?: number };

/** Less than the most, so that the text is seldom copied. */
const KEPT_SCROLLBACK = MAX_SCROLLBACK / 2;
const LONGEST_LINE = 4096;

export function reduceTerminal(state: TerminalState, action: TerminalAction): TerminalState {
  switch (action.type) {
    case "terminal/data":
      return patch(state, { content: appendOutput(state.content, action.data) });
    case "terminal/input":
      return state;
    case "terminal/resized":
      return patch(state, { cols: action.cols, rows: action.rows });
    case "terminal/claimed":
      return patch(state, { claim: action.claim });
    case "terminal/titleChanged":
      return patch(state, { title: action.title });
    case "terminal/cleared":
      return patch(state, { content: keepIfSame(state.content, []) });
    case "terminal/cwdChanged":
      return patch(state, { cwd: action.cwd });
    case "terminal/exited":
      return patch(state, { lifecycle: compact({ status: "exited", exitCode: action.exitCode }) });
    case "terminal/commandDetectionAvailable":
      return patch(state, { supportsCommandDetection: true });
    case "terminal/commandExecuted": {
      const { commandId, commandLine, timestamp } = action;
      const command = { type: "command", commandId, commandLine, timestamp, output: "", isComplete: false } as const;
      return patch(state, { content: [...state.content, command], supportsCommandDetection: true });
    }
    case "terminal/commandFinished":
      return patch(state, {
        content: update(
          state.content,
          (part) => part.type === "command" && part.commandId === action.commandId,
          (part) => patch(part, { isComplete: true, exitCode: action.exitCode, durationMs: action.durationMs }),
        ),
      });
    default:
      return ignoreUnknown(state, action);
  }
}

function appendOutput(content: TerminalContent[], data: string): TerminalContent[] {
  const last = content.at(-1);
  if (last?.type === "unclassified") return content.with(-1, { ...last, value: withinScrollback(last.value + data) });
  if (last && !last.isComplete) return content.with(-1, { ...last, output: last.output + data });
  return [...content, { type: "unclassified", value: withinScrollback(data) }];
}

/** Drops the oldest output, in the host and its clients alike. The host detects no commands, so all of it is in one part. */
function withinScrollback(output: string): string {
  if (output.length <= MAX_SCROLLBACK) return output;
  const tail = output.slice(-KEPT_SCROLLBACK);
  // At the start of a line there is no half of an escape sequence.
  const lineStart = tail.slice(0, LONGEST_LINE).indexOf("\n") + 1;
  return tail.slice(lineStart).replace(/^[\uDC00-\uDFFF]/, "");
}
