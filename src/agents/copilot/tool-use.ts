// What each of the runtime's own tools does. Which of them a chat has depends on its model and platform.
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { ReadEffect, ToolUse } from "../events.ts";
import { editsOfPatch } from "../patch-edits.ts";

type Description = Pick<ToolUse, "title" | "effect" | "edits">;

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
    return { title: argument ? titled(title, textField(input, argument)) : title, effect: readOf(name, input) };
  }
  switch (name) {
    case "bash":
    case "powershell": {
      const command = textField(input, "command");
      return { title: titled("Run", command), effect: { kind: "command", command } };
    }
    case "create":
      return replacing("Create", input);
    case "edit":
      return replacing("Edit", input);
    case "str_replace_editor":
      return describe(textField(input, "command") === "view" ? "view" : "edit", input);
    case "apply_patch": {
      const patch = patchOf(input);
      const paths = [...patch.matchAll(PATCHED_PATH)].map(([, path = ""]) => path.trim());
      return { ...writing("Edit", paths), edits: editsOfPatch(patch) };
    }
    case "web_fetch":
      return { title: titled("Fetch", textField(input, "url")), effect: { kind: "network" } };
    case "web_search":
      return { title: titled("Search the web for", textField(input, "query")), effect: { kind: "network" } };
    default:
      return { title: `Use ${name}`, effect: { kind: "other" } };
  }
}

function readOf(name: string, input: unknown): ReadEffect {
  const { path, paths } = fieldsOf(input);
  const named = [path, paths].flat().filter((each) => typeof each === "string");
  const places = named.length > 0 ? named : ["."];
  if (name === "grep" || name === "rg") return { kind: "read", searched: places };
  return name === "view" || name === "glob" ? { kind: "read", paths: places } : { kind: "read" };
}

function writing(verb: string, paths: string[]): Description {
  return { title: titled(verb, paths.join(", ")), effect: { kind: "write", paths: paths.filter(Boolean) } };
}

function replacing(verb: string, input: unknown): Description {
  const path = textField(input, "path");
  const after = textField(input, "file_text") || textField(input, "new_str");
  return { ...writing(verb, [path]), edits: [{ path, before: textField(input, "old_str"), after }] };
}

/** The patch is the whole input, or one of its members on an API that has no freeform tools. */
function patchOf(input: unknown): string {
  return typeof input === "string" ? input : `${textField(input, "input")}\n${textField(input, "patch")}`;
}

const titled = (verb: string, subject: string): string => `${verb} ${subject.split("\n", 1)[0]}`.trim();
