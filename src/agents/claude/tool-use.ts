// The title and the effect of each of Claude's own tools.
import { isAbsolute, relative, sep } from "node:path";
import type { TextEdit } from "../../protocol/extensions.ts";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { ToolEffect, ToolUse } from "../events.ts";

/** They change nothing outside the runtime. Any tool not named in this file asks. */
const INTERNAL_TOOLS = new Set([
  "AskUserQuestion",
  "EnterPlanMode",
  "ExitPlanMode",
  "ListAgents",
  "LSP",
  "ReportFindings",
  "SubagentHandback",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskStop",
  "TaskUpdate",
  "TodoWrite",
  "ToolSearch",
  "WaitForMcpServers",
]);

const READ: ToolEffect = { kind: "read" };
const NETWORK: ToolEffect = { kind: "network" };
const OTHER: ToolEffect = { kind: "other" };

export type ToolCall = Pick<ToolUse, "id" | "name" | "input" | "subagentId">;

export function describeTool(call: ToolCall, cwd: string): ToolUse {
  const [title, effect] = titleAndEffect(call.name, fieldsOf(call.input), cwd);
  return { ...call, title: title.trim(), effect, edits: editsOf(call, cwd) };
}

function editsOf({ name, input }: ToolCall, cwd: string): TextEdit[] | undefined {
  const path = shortPath(textField(input, "file_path"), cwd);
  if (name === "Write") return [{ path, before: "", after: textField(input, "content") }];
  if (name !== "Edit") return undefined;
  return [{ path, before: textField(input, "old_string"), after: textField(input, "new_string") }];
}

function titleAndEffect(name: string, input: Record<string, unknown>, cwd: string): [string, ToolEffect] {
  const text = (key: string): string => textField(input, key);
  const place = (key: string): string => text(key).trim() || ".";
  switch (name) {
    case "Read":
      return [`Read ${shortPath(text("file_path"), cwd)}`, { kind: "read", paths: [place("file_path")] }];
    case "Glob":
      return [`Find ${text("pattern")}`, { kind: "read", paths: [place("path")] }];
    case "Grep":
      return [`Search for ${text("pattern")}`, { kind: "read", searched: [place("path")] }];
    case "Write":
    case "Edit":
      return [`${name} ${shortPath(text("file_path"), cwd)}`, writeTo(text("file_path"))];
    case "NotebookEdit":
      return [`Edit ${shortPath(text("notebook_path"), cwd)}`, writeTo(text("notebook_path"))];
    case "Bash":
    case "PowerShell":
    case "Monitor":
      return text("command")
        ? [`Run ${text("command")}`, { kind: "command", command: text("command") }]
        : [name, OTHER];
    case "WebFetch":
      return [`Fetch ${text("url")}`, NETWORK];
    case "WebSearch":
      return [`Search the web for ${text("query")}`, NETWORK];
    case "Skill":
      return [`Use the skill ${text("skill")}`, READ];
    case "Agent":
      // A subagent's tools ask for themselves, but an isolated one first gets a worktree or a remote machine.
      return [text("description") || "Start a subagent", input.isolation ? OTHER : READ];
    default:
      return [name.replace(/^mcp__(.+?)__/, "$1: "), INTERNAL_TOOLS.has(name) ? READ : OTHER];
  }
}

/** Claude has its own reading of any other path: it expands `~`, and follows its shell's `cd`. */
function writeTo(path: string): ToolEffect {
  return isAbsolute(path) ? { kind: "write", paths: [path] } : OTHER;
}

function shortPath(path: string, cwd: string): string {
  return path.startsWith(cwd + sep) ? relative(cwd, path) : path;
}
