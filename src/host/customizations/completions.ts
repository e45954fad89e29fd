// Completes the word at the cursor: a skill or command after `/`, and a file after `@` or `#`.
import { basename } from "node:path";
import type { LoadedItem, LoadedPrompt } from "../../agents/loaded.ts";
import { invalid } from "../../protocol/errors.ts";
import type { CompletionItem } from "../../protocol/requests/customizations.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";

const MAX_COMMANDS = 100;
/** A longer word is no name, and is not searched to its ends. */
const MAX_WORD_LENGTH = 1024;

export async function complete(host: Host, chat: Chat, text: string, offset: number): Promise<CompletionItem[]> {
  if (offset > text.length) throw invalid("offset is past the end of the text. Count it in UTF-16 code units.");
  const range = wordAt(text, offset);
  if (!range || range.rangeStart === offset) return [];
  const trigger = text.charAt(range.rangeStart);
  const query = text.slice(range.rangeStart + 1, offset);
  if (trigger === "/" && range.rangeStart === 0) {
    const prompts = matching(await host.customizations.available(chat), query);
    return prompts.map((prompt) => ({ ...commandItem(prompt), ...range }));
  }
  if (trigger !== "@" && trigger !== "#") return [];
  return (await host.resources.completeFiles(chat, query)).map(({ path, uri, isDirectory }) => ({
    insertText: trigger + path,
    attachment: { type: "resource", uri, label: basename(path), displayKind: isDirectory ? "directory" : "document" },
    ...range,
  }));
}

/** All of the word around the cursor, so that accepting an item in the middle of one leaves no tail. */
function wordAt(text: string, offset: number): Pick<CompletionItem, "rangeStart" | "rangeEnd"> | undefined {
  const lead = text.slice(Math.max(0, offset - MAX_WORD_LENGTH), offset);
  const before = lead.split(/\s/).at(-1) ?? "";
  const [after = ""] = text.slice(offset, offset + MAX_WORD_LENGTH).split(/\s/, 1);
  if (before.length + after.length >= MAX_WORD_LENGTH) return undefined;
  return { rangeStart: offset - before.length, rangeEnd: offset + after.length };
}

/** Those that start with the query come before those that only hold it. */
function matching(items: LoadedItem[], query: string): LoadedPrompt[] {
  const position = ({ name }: LoadedPrompt) => name.toLowerCase().indexOf(query.toLowerCase());
  return items
    .filter((item): item is LoadedPrompt => item.kind === "skill" || item.kind === "command")
    .filter((prompt) => !prompt.modelOnly && !/\s/.test(prompt.name) && position(prompt) >= 0)
    .sort((a, b) => Math.sign(position(a)) - Math.sign(position(b)))
    .slice(0, MAX_COMMANDS);
}

/** The `_meta` is what makes VS Code show it as a command. */
function commandItem(prompt: LoadedPrompt): Pick<CompletionItem, "insertText" | "attachment"> {
  const { kind, name, description, argumentHint } = prompt;
  const _meta = { command: name, isSkill: kind === "skill", description, argumentHint };
  return { insertText: `/${name} `, attachment: { type: "simple", label: `/${name}`, _meta } };
}
