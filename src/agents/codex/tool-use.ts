// Codex describes a call twice: to the hook before it runs, and as an item of the turn.
import { relative, resolve } from "node:path";
import type { TextEdit } from "../../protocol/extensions.ts";
import type { ToolUse } from "../events.ts";
import { editsOfHunks, editsOfPatch } from "../patch-edits.ts";
import { readingOf } from "./reading-command.ts";
import type { HookInput, ToolItem } from "./wire.ts";

/** Finds more than Codex's parser would, never less: only added and removed lines are passed over. */
const PATCHED_PATH = /(?:^|\n)(?![+-])[^\n*]*\*\*\* (?:Add File|Update File|Delete File|Move to): ([^\n]+)/g;

export function useOfHook({
  tool_use_id: id,
  tool_name: name,
  tool_input: input,
  cwd,
}: Omit<HookInput, "session_id">): ToolUse {
  const text = String(input.command);
  if (name === "Bash") return commandUse(id, text);
  if (name !== "apply_patch") return mcpUse(id, name, input);
  const paths = [...text.matchAll(PATCHED_PATH)].map(([, path = ""]) => path.trimEnd());
  return { ...patchUse(id, paths, text, cwd), edits: editsOfPatch(text) };
}

export function useOfItem(item: ToolItem, cwd: string): ToolUse {
  const { id } = item;
  switch (item.type) {
    case "commandExecution":
      return commandUse(id, item.command);
    case "fileChange": {
      const paths = item.changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : path));
      return { ...patchUse(id, paths, diffOf(item), cwd), edits: editsOf(item) };
    }
    case "mcpToolCall":
      return mcpUse(id, `mcp__${item.server}__${item.tool}`, item.arguments);
    case "webSearch":
      return {
        id,
        name: "web_search",
        title: "Search the web",
        input: { query: item.query },
        effect: { kind: "network" },
      };
    case "imageView": {
      const title = `View ${relative(cwd, item.path)}`;
      return { id, name: "view_image", title, input: { path: item.path }, effect: { kind: "read" } };
    }
  }
}

export function outcomeOf(item: ToolItem): { ok: boolean; output: string } {
  const ok = !("status" in item) || item.status === "completed";
  switch (item.type) {
    case "commandExecution":
      return { ok, output: item.aggregatedOutput ?? "" };
    case "fileChange":
      return { ok, output: diffOf(item) };
    case "mcpToolCall":
      return {
        ok,
        output: item.error?.message ?? item.result?.content.flatMap(({ text }) => text ?? []).join("\n") ?? "",
      };
    case "webSearch":
      return { ok, output: item.query };
    case "imageView":
      return { ok, output: "" };
  }
}

function commandUse(id: string, command: string): ToolUse {
  // PowerShell and cmd.exe quote differently, so on Windows nothing is known to be a read.
  const reading = process.platform === "win32" ? undefined : readingOf(command);
  return {
    id,
    name: "exec_command",
    title: `Run ${command.trim().split("\n", 1)[0]}`,
    input: { command },
    effect: reading ?? { kind: "command", command },
  };
}

function patchUse(id: string, paths: string[], patch: string, cwd: string): ToolUse {
  return {
    id,
    name: "apply_patch",
    title: `Edit ${paths.map((path) => relative(cwd, resolve(cwd, path))).join(", ") || "files"}`,
    input: { patch },
    effect: paths.length > 0 ? { kind: "write", paths } : { kind: "other" },
  };
}

function mcpUse(id: string, name: string, input: unknown): ToolUse {
  return { id, name, title: `Use ${name.split("__").slice(1).join(": ")}`, input, effect: { kind: "other" } };
}

/** The `diff` of an added or deleted file is its whole text. */
function editsOf({ changes }: ToolItem & { type: "fileChange" }): TextEdit[] {
  return changes.flatMap(({ path, diff, kind }) => {
    if (kind.type === "add") return { path, before: "", after: diff };
    return kind.type === "delete" ? { path, before: diff, after: "" } : editsOfHunks(path, diff);
  });
}

function diffOf({ changes }: ToolItem & { type: "fileChange" }): string {
  return changes.map(({ path, diff }) => `${path}\n${diff}`).join("\n");
}
