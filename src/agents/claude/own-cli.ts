// Claude Code's transcripts. Their records form a tree, since going back starts a branch.
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { OwnCli, PastEvent } from "../own-cli.ts";
import { CONVERSATION_TITLE } from "./launch-settings.ts";
import { assistantBlock, listOf, textBlock, toolResult } from "./messages.ts";
import { describeTool } from "./tool-use.ts";

const BOOKKEEPING = new RegExp(
  "^(api-request.*|agent-.+|file-history-.+|.+-(state|latch|snapshot|mode)|mode|bridge-session|call-started|" +
    "content-replacement|last-prompt|pr-link|progress|queue-operation|relocated|summary|system|tag|tools-used)$",
);
/** What the CLI writes in the person's name, though they said nothing to the model. */
const CLI_OUTPUT = /^\s*<(local-command-\w+|bash-std\w+|system-reminder)>/;
const INTERRUPTED = "[Request interrupted by user";

const imageBlock = z.object({
  type: z.literal("image"),
  source: z.object({ media_type: z.string(), data: z.string() }),
});
const userBlocks = z.union([
  z.string().transform((text) => [{ type: "text" as const, text }]),
  listOf(z.discriminatedUnion("type", [textBlock, imageBlock, toolResult])),
]);
const assistantBlocks = listOf(assistantBlock);

export function claudeCli({ env }: AdapterSetup): OwnCli {
  return {
    resumeCommand: (handle) => ["claude", "--resume", handle],
    env: { CLAUDE_CONFIG_DIR: env.CLAUDE_CONFIG_DIR },
    transcripts: {
      folders: [join(env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), ".claude"), "projects")],
      path: /^[^/]+\/([\da-f-]{36})\.jsonl$/,
      async open() {
        const transcript = new Transcript();
        return (record) => transcript.read(record);
      },
    },
  };
}

class Transcript {
  /** For each record, how many turns its branch has. */
  readonly #turnsAt = new Map<string, number>();
  #turns = 0;
  #cwd = "";

  read(record: JsonObject): PastEvent[] | undefined {
    const uuid = textField(record, "uuid");
    // A compaction writes some records again.
    if (record.isSidechain === true || this.#turnsAt.has(uuid)) return [];
    const isFirstFolder = !this.#cwd && (this.#cwd = textField(record, "cwd")) !== "";
    const events = this.#eventsOf(record);
    if (uuid) this.#turnsAt.set(uuid, this.#turns);
    return isFirstFolder ? [{ type: "folder", cwd: this.#cwd }, ...(events ?? [])] : events;
  }

  #eventsOf(record: JsonObject): PastEvent[] | undefined {
    switch (record.type) {
      case "user":
        return record.isMeta === true || record.isCompactSummary === true ? [] : this.#ofUser(record);
      case "assistant":
        return this.#ofAssistant(record);
      case "attachment": {
        const { type, prompt, commandMode } = fieldsOf(record.attachment);
        const isSteer = type === "queued_command" && commandMode === "prompt";
        const blocks = (isSteer && userBlocks.safeParse(prompt).data) || [];
        return blocks.length > 0 ? [{ type: "notice", text: `Steered by the user: ${textOf(blocks)}` }] : [];
      }
      case "custom-title":
      case "ai-title": {
        const title = textField(record, "customTitle") || textField(record, "aiTitle");
        return [title === CONVERSATION_TITLE ? { type: "notOwn" } : { type: "title", title }];
      }
      default:
        return BOOKKEEPING.test(textField(record, "type")) ? [] : undefined;
    }
  }

  #ofUser(record: JsonObject): PastEvent[] | undefined {
    const blocks = userBlocks.safeParse(fieldsOf(record.message).content).data;
    if (!blocks) return undefined;
    const results = blocks.flatMap((block) => (block.type === "tool_result" ? block : []));
    if (results.length > 0) {
      const ends = results.map(({ tool_use_id: id, is_error, content }): PastEvent => ({
        type: "toolEnded",
        id,
        ok: !is_error,
        output: content,
      }));
      return [...ends, ...checkpointAt(record)];
    }
    const text = textOf(blocks);
    if (text.startsWith(INTERRUPTED)) return [{ type: "cancelled" }];
    if (CLI_OUTPUT.test(text)) return [];

    // A parent that is missing was on a damaged line, which must not cost the turns before it.
    const keep = record.parentUuid === null ? 0 : (this.#turnsAt.get(textField(record, "parentUuid")) ?? this.#turns);
    this.#turns = Math.min(keep, this.#turns) + 1;
    const images = blocks.flatMap((block) =>
      block.type === "image" ? { mediaType: block.source.media_type, base64: block.source.data } : [],
    );
    return [
      { type: "rewound", keep },
      { type: "prompt", text: asTyped(text), images },
    ];
  }

  #ofAssistant(record: JsonObject): PastEvent[] | undefined {
    const blocks = assistantBlocks.safeParse(fieldsOf(record.message).content).data;
    if (!blocks) return undefined;
    if (record.isApiErrorMessage === true) return [{ type: "failed", message: textOf(blocks) }];
    const events = blocks.map((block): PastEvent => {
      if (block.type === "text") return { type: "text", text: block.text };
      if (block.type === "thinking") return { type: "reasoning", text: block.thinking };
      return {
        type: "toolStarted",
        use: describeTool({ id: block.id, name: block.name, input: block.input }, this.#cwd),
      };
    });
    return [...events, ...checkpointAt(record)];
  }
}

const checkpointAt = ({ uuid }: JsonObject): PastEvent[] =>
  typeof uuid === "string" ? [{ type: "checkpoint", checkpoint: uuid }] : [];

const textOf = (blocks: { type: string; text?: string }[]): string =>
  blocks.flatMap(({ text }) => text ?? []).join("\n");

/** The CLI stores a slash command, and a line typed after `!`, in tags. */
function asTyped(text: string): string {
  const tagged = (tag: string) => text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0];
  if (text.startsWith("<bash-input>")) return `!${tagged("bash-input")}`;
  if (!text.startsWith("<command-")) return text;
  return `${tagged("command-name") ?? text} ${tagged("command-args") ?? ""}`.trim();
}
