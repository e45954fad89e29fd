// What an ACP tool call is called, and what it would do.
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { TextEdit } from "../../protocol/extensions.ts";
import { textField } from "../../protocol/json.ts";
import type { HostToolDefinition } from "../agent.ts";
import type { ToolEffect, ToolUse } from "../events.ts";
import { editsOfPatch } from "../patch-edits.ts";

/** The name of the MCP server that holds the host tools. */
export const HOST_SERVER = "hostler";

const commandSchema = z.object({
  command: z.union([z.string(), z.array(z.string()).transform((words) => words.join(" "))]),
});

/** ACP does not say which server a tool is from, so this goes by the ways in which agents name an MCP tool. */
export function isHostTool(call: ToolCallUpdate, tools: HostToolDefinition[]): boolean {
  // The title of a command or an edit is the model's to choose.
  if ((call.kind ?? "other") !== "other") return false;
  const words = wordsOf(call.name ?? call.title ?? "");
  return tools.some(({ name }) =>
    [`${HOST_SERVER} ${name}`, `mcp ${HOST_SERVER} ${name}`, `${name} ${HOST_SERVER} mcp server`].some(
      (spelling) => wordsOf(spelling) === words,
    ),
  );
}

export function toolUseOf(call: ToolCallUpdate): ToolUse {
  const name = call.name ?? call.kind ?? "tool";
  const effect = effectOf(call);
  const title = titleOf(call, effect) ?? name;
  const edits = call.kind === "edit" ? editsOf(call) : undefined;
  return { id: call.toolCallId, name, title, input: call.rawInput ?? {}, effect, edits };
}

export function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((item) =>
    item.type === "content" && item.content.type === "text" ? item.content.text : [],
  );
  if (texts.length > 0) return texts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : rawOutput == null ? "" : JSON.stringify(rawOutput);
}

function effectOf(call: ToolCallUpdate): ToolEffect {
  switch (call.kind) {
    case "read":
      return { kind: "read", paths: pathsOf(call) };
    case "search": {
      const paths = pathsOf(call);
      // ACP has one kind for a search of names and a search of contents.
      if (call.name === "glob") return { kind: "read", paths };
      return { kind: "read", searched: paths.length > 0 ? paths : ["."] };
    }
    case "think":
      return { kind: "read" };
    case "edit":
    case "delete":
    case "move": {
      const paths = pathsOf(call);
      // A write to who knows where must not pass for one inside the folder.
      return paths.length > 0 ? { kind: "write", paths } : { kind: "other" };
    }
    case "execute": {
      const command = commandSchema.safeParse(call.rawInput).data?.command ?? call.title;
      return command ? { kind: "command", command } : { kind: "other" };
    }
    case "fetch":
      return { kind: "network" };
    default:
      return { kind: "other" };
  }
}

/** An agent may send its diff only once the call has ended. Until then, the usual names of an edit's input stand in. */
function editsOf(call: ToolCallUpdate): TextEdit[] {
  const diffs = diffsOf(call);
  if (diffs.length > 0) {
    return diffs.map(({ path, oldText, newText }) => ({ path, before: oldText ?? "", after: newText }));
  }
  const field = (name: string) => textField(call.rawInput, name);
  const edit = {
    path: pathsOf(call)[0] ?? "",
    before: field("oldString"),
    after: field("newString") || field("content"),
  };
  return edit.before || edit.after ? [edit] : editsOfPatch(field("patchText"));
}

const diffsOf = ({ content }: ToolCallUpdate) => (content ?? []).filter((item) => item.type === "diff");

function titleOf(call: ToolCallUpdate, effect: ToolEffect): string | undefined {
  if (effect.kind === "command") return `Run ${effect.command}`;
  const paths = pathsOf(call).join(", ");
  if (paths && call.kind === "edit") return `Edit ${paths}`;
  if (paths && call.kind === "read") return `Read ${paths}`;
  return call.title || undefined;
}

function pathsOf(call: ToolCallUpdate): string[] {
  const paths = [...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => path);
  return [...new Set(paths)].filter((path) => path !== "");
}

function wordsOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, " ")
    .trim();
}
