// Codex's rollouts. A prompt is read from its event, since the model's copy comes with context that Codex adds.
import { homedir } from "node:os";
import { join } from "node:path";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { ToolUse } from "../events.ts";
import type { OwnCli, PastEvent } from "../own-cli.ts";
import { useOfHook } from "./tool-use.ts";

const BOOKKEEPING =
  /^(compacted|inter_agent_.+|realtime_item|retained_context|security_risk_score|token_usage_record|turn_context|world_state)$/;
const SILENT_ITEMS = /^(.*compaction.*|ghost_snapshot|tool_search_.+)$/;
/** A command's output starts with a few lines of Codex's own. */
const FAILED_EXIT = /^(?:.*\n){0,3}(?:Process exited with code|Exit code:) -?[1-9]/;
const DATA_URL = /^data:(image\/[\w.+-]+);base64,/;

export function codexCli({ env }: AdapterSetup): OwnCli {
  const home = env.CODEX_HOME ?? join(env.HOME ?? homedir(), ".codex");
  return {
    resumeCommand: (handle) => ["codex", "resume", handle],
    env: { CODEX_HOME: env.CODEX_HOME },
    transcripts: {
      folders: [join(home, "sessions"), join(home, "archived_sessions")],
      // Going back to an earlier turn starts a new file, whose id is a UUID that sorts by time.
      path: /(?:^|\/)rollout-[^/_]+-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/,
      baseOf({ payload }) {
        const { thread_id: id, end_byte_offset: bytes } = fieldsOf(fieldsOf(payload).history_base);
        return typeof id === "string" && typeof bytes === "number" ? { id, bytes } : undefined;
      },
      async open() {
        const rollout = new Rollout();
        return (record) => rollout.read(record);
      },
    },
  };
}

class Rollout {
  #cwd: string | undefined;
  #turns = 0;

  read(record: JsonObject): PastEvent[] | undefined {
    const payload = fieldsOf(record.payload);
    switch (record.type) {
      case "session_meta":
        // The first is this file's own. Others are of the files that it was forked from.
        if (this.#cwd !== undefined) return [];
        this.#cwd = textField(payload, "cwd");
        return payload.originator === "hostler" || "subagent" in fieldsOf(payload.source)
          ? [{ type: "notOwn" }]
          : [{ type: "folder", cwd: this.#cwd }];
      case "event_msg":
        return this.#ofEvent(payload);
      case "response_item":
        return this.#ofItem(payload);
      default:
        return BOOKKEEPING.test(textField(record, "type")) ? [] : undefined;
    }
  }

  #ofEvent(event: JsonObject): PastEvent[] {
    switch (event.type) {
      // Which of these two a rollout has depends on the version that began it.
      case "user_message":
        return this.#prompt(textField(event, "message"), listIn(event.images));
      case "item_completed": {
        const { type, content } = fieldsOf(event.item);
        if (type !== "UserMessage") return [];
        const urls = listIn(content).map((part) => fieldsOf(part).image_url);
        return this.#prompt(textIn(content), urls);
      }
      case "thread_rolled_back":
        this.#turns = Math.max(0, this.#turns - (Number.isInteger(event.num_turns) ? Number(event.num_turns) : 0));
        return [{ type: "rewound", keep: this.#turns }];
      case "turn_aborted":
        return [{ type: "cancelled" }];
      case "task_complete":
        return event.error ? [{ type: "failed", message: textField(event.error, "message") }] : [];
      default:
        return [];
    }
  }

  #prompt(text: string, imageUrls: unknown[]): PastEvent[] {
    this.#turns++;
    const images = imageUrls.flatMap((url) => {
      const match = typeof url === "string" && DATA_URL.exec(url);
      return match && match[1] ? { mediaType: match[1], base64: url.slice(match[0].length) } : [];
    });
    return [{ type: "prompt", text, images }];
  }

  #ofItem(item: JsonObject): PastEvent[] | undefined {
    const id = textField(item, "call_id");
    switch (item.type) {
      case "message":
        return item.role === "assistant" ? [{ type: "text", text: textIn(item.content) }] : [];
      case "reasoning":
        return [{ type: "reasoning", text: textIn(item.summary) }];
      case "function_call":
      case "custom_tool_call":
        return [{ type: "toolStarted", use: this.#useOf(id, item) }];
      case "function_call_output":
      case "custom_tool_call_output": {
        const output = textField(item, "output") || textIn(item.output);
        return [{ type: "toolEnded", id, ok: !FAILED_EXIT.test(output), output }];
      }
      case "web_search_call":
        return [{ type: "notice", text: `Searched the web: ${textField(item.action, "query")}` }];
      default:
        return SILENT_ITEMS.test(textField(item, "type")) ? [] : undefined;
    }
  }

  #useOf(id: string, item: JsonObject): ToolUse {
    const name = textField(item, "name");
    const input = textField(item, "input") || textField(item, "arguments");
    const command = name === "apply_patch" ? input : commandIn(input);
    if (!command) return { id, name, title: `Use ${name}`, input, effect: { kind: "other" } };
    const toolName = name === "apply_patch" ? name : "Bash";
    return useOfHook({ tool_use_id: id, tool_name: toolName, tool_input: { command }, cwd: this.#cwd ?? "" });
  }
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const textIn = (parts: unknown): string =>
  listIn(parts)
    .map((part) => textField(part, "text"))
    .filter(Boolean)
    .join("\n\n");

/** The shell tools have taken a line as `cmd`, as `command`, and as the last word of `bash -lc`. */
function commandIn(json: string): string | undefined {
  try {
    const { cmd, command } = fieldsOf(JSON.parse(json));
    return [cmd, command, listIn(command).at(-1)].find((each) => typeof each === "string");
  } catch {
    return undefined; // a tool that takes free text
  }
}
