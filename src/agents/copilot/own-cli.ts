// The Copilot CLI's logs of events.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { Prompt } from "../agent.ts";
import type { OwnCli, PastEvent } from "../own-cli.ts";
import { toolUse } from "./tool-use.ts";

const BOOKKEEPING =
  /^(assistant|external_tool|hook|ide|instruction|model|permission|session|skill|subagent|system|tool)\./;
const EARLIER_LOG = /^events\.\d+\.jsonl$/;
/** An image is stored once, ahead of the first message that has it. */
const IMAGES_REMEMBERED = 20;

type Images = Map<string, Prompt["images"][number]>;

export function copilotCli({ env }: AdapterSetup): OwnCli {
  return {
    resumeCommand: (handle) => ["copilot", `--resume=${handle}`],
    env: { COPILOT_HOME: env.COPILOT_HOME },
    transcripts: {
      folders: [join(env.COPILOT_HOME ?? join(env.HOME ?? homedir(), ".copilot"), "session-state")],
      path: /^([\w-]+)\/events\.jsonl$/,
      // A long log is put aside, and its place taken by one that starts with a shortened copy.
      baseOf({ data }) {
        const name = textField(data, "previousFile");
        return EARLIER_LOG.test(name) ? { name, bytes: Infinity } : undefined;
      },
      async open(file) {
        const about = await readFile(join(dirname(file), "workspace.yaml"), "utf8").catch(() => "");
        const images: Images = new Map();
        const isHostlers = /^client_name: hostler$/m.test(about);
        return (event) =>
          isHostlers && event.type === "session.start" ? [{ type: "notOwn" }] : readEvent(event, images);
      },
    },
  };
}

function readEvent(event: JsonObject, images: Images): PastEvent[] | undefined {
  const data = fieldsOf(event.data);
  const text = (name: string) => textField(data, name);
  // A subagent's work shows as the result of the call that started it.
  if (event.agentId || data.parentToolCallId) return [];
  if (event.checkpoint === true && event.type !== "session.start") return [];
  switch (event.type) {
    case "session.start":
      return [{ type: "folder", cwd: textField(data.context, "cwd") }];
    case "session.title_changed":
      return [{ type: "title", title: text("title") }];
    case "session.binary_asset":
      if (data.type === "image") images.set(text("assetId"), { mediaType: text("mimeType"), base64: text("data") });
      for (const id of [...images.keys()].slice(0, -IMAGES_REMEMBERED)) images.delete(id);
      return [];
    case "user.message": {
      // The runtime hands the model a skill's text in the person's name.
      if (text("source").startsWith("skill-")) return [];
      const attachments: unknown[] = Array.isArray(data.attachments) ? data.attachments : [];
      const attached = attachments.flatMap((each) => images.get(textField(each, "assetId")) ?? []);
      return [{ type: "prompt", text: text("content"), images: attached }];
    }
    case "assistant.message":
      return [
        { type: "reasoning", text: text("reasoningText") },
        { type: "text", text: text("content") },
      ];
    case "tool.execution_start":
      return [{ type: "toolStarted", use: toolUse(text("toolCallId"), text("toolName"), data.arguments) }];
    case "tool.execution_complete": {
      const ok = data.success === true && !fieldsOf(data.shellExecution).exitCode;
      const output = textField(data.result, "content") || textField(data.error, "message");
      return [{ type: "toolEnded", id: text("toolCallId"), ok, output }];
    }
    case "session.error":
      return [{ type: "failed", message: text("message") }];
    case "abort":
      return [{ type: "cancelled" }];
    default:
      return BOOKKEEPING.test(textField(event, "type")) ? [] : undefined;
  }
}
