// What each of the runtime's own tools does. Which of them a chat has depends on its model and platform.
import { textField } from "../../protocol/json.ts";
import type { ToolUse } from "../events.ts";

type Description = Pick<ToolUse, "title" | "effect">;

/** Tools that read, or change only the runtime's own state: a title, and the argument that completes it. */
const READING_TOOLS = new Map<string, [title: string, argument?: string]>([
  ["view", ["Read", "path"]],
  ["grep", ["Search for", "pattern"]],
  ["rg", ["Search for", "pattern"]],
  ["glob", ["Find", "pattern"]],
  ["skill", ["Use the skill", "skill"]],
  ["sql", ["Update its notes:", "description"]],
  ["report_intent", ["Plan:", "intent"]],
  ["update_todo", ["Update its to-do list"]],
  ["tool_search_tool", ["Look for a tool"]],
  ["fetch_copilot_cli_documentation", ["Read Copilot's documentation"]],
  // A subagent asks for each of its own tools.
  ["task", ["Start a subagent:", "description"]],
  ["write_agent", ["Message a subagent"]],
  ["read_agent", ["Read a subagent's answer"]],
  ["list_agents", ["List its subagents"]],
  ...["bash", "powershell"].flatMap((shell): [string, [string]][] => [
    [`read_${shell}`, ["Read a command's output"]],
    [`stop_${shell}`, ["Stop a command"]],
    [`list_${shell}`, ["List its commands"]],
  ]),
]);

const PATCHED_PATH = /^\s*\*\*\* *(?:(?:Add|Update|Delete) File|Move to):(.*)$/gim;

export function toolUse(id: string, name: string, input: unknown): ToolUse {
  return { id, name, input, ...describe(name, input) };
}

function describe(name: string, input: unknown): Description {
  const reading = READING_TOOLS.get(name);
  if (reading) {
    const [title, argument] = reading;
    return { title: argument ? titled(title, textField(input, argument)) : title, effect: { kind: "read" } };
  }
  switch (name) {
    case "bash":
    case "powershell": {
      const command = textField(input, "command");
      return { title: titled("Run", command), effect: { kind: "command", command } };
    }
    case "create":
      return writing("Create", [textField(input, "path")]);
    case "edit":
      return writing("Edit", [textField(input, "path")]);
    case "str_replace_editor":
      return describe(textField(input, "command") === "view" ? "view" : "edit", input);
    case "apply_patch":
      return writing("Edit", patchedPaths(input));
    case "web_fetch":
      return { title: titled("Fetch", textField(input, "url")), effect: { kind: "network" } };
    case "web_search":
      return { title: titled("Search the web for", textField(input, "query")), effect: { kind: "network" } };
    default:
      return { title: `Use ${name}`, effect: { kind: "other" } };
  }
}

function writing(verb: string, paths: string[]): Description {
  return { title: titled(verb, paths.join(", ")), effect: { kind: "write", paths: paths.filter(Boolean) } };
}

/** The patch is the whole input, or one of its members on an API that has no freeform tools. */
function patchedPaths(input: unknown): string[] {
  const patch = typeof input === "string" ? input : `${textField(input, "input")}\n${textField(input, "patch")}`;
  return [...patch.matchAll(PATCHED_PATH)].map(([, path = ""]) => path.trim());
}

const titled = (verb: string, subject: string): string => `${verb} ${subject.split("\n", 1)[0]}`.trim();
