// The Copilot CLI's logs of events.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { OwnCli, PastEvent } from "../own-cli.ts";
import { toolUse } from "./tool-use.ts";

const BOOKKEEPING = /^(assistant|external_tool|hook|model|permission|session|skill|subagent|system|tool)\./;

export function copilotCli({ env }: AdapterSetup): OwnCli {
  return {
    resumeCommand: (handle) => ["copilot", `--resume=${handle}`],
    env: { COPILOT_HOME: env.COPILOT_HOME },
    transcripts: {
      folders: [join(env.COPILOT_HOME ?? join(env.HOME ?? homedir(), ".copilot"), "session-state")],
      path: /^([\w-]+)\/events\.jsonl$/,
      async open(file) {
        const about = await readFile(join(dirname(file), "workspace.yaml"), "utf8").catch(() => "");
        return /^client_name: hostler$/m.test(about) ? undefined : readEvent;
      },
    },
  };
}

function readEvent(event: JsonObject): PastEvent[] | undefined {
  const data = fieldsOf(event.data);
  const text = (name: string) => textField(data, name);
  // A subagent's work shows as the result of the call that started it.
  if (event.agentId || data.parentToolCallId) return [];
  switch (event.type) {
    case "session.start":
      return [{ type: "folder", cwd: textField(data.context, "cwd") }];
    case "session.title_changed":
      return [{ type: "title", title: text("title") }];
    case "user.message":
      // The runtime hands the model a skill's text in the person's name.
      return text("source").startsWith("skill-") ? [] : [{ type: "prompt", text: text("content"), images: [] }];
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
