import type { SessionEvent } from "@github/copilot-sdk";
import { textField } from "../../protocol/json.ts";

/** What a person should be told of an event, if anything. The runtime lets a turn end well after each of these. */
export function noticeOf({ type, data }: SessionEvent): string | undefined {
  switch (type) {
    case "session.warning":
      return textField(data, "message");
    case "assistant.usage":
      return data.contentFilterTriggered ? "The model's content filter stopped this reply." : undefined;
    case "session.compaction_complete":
      if (data.success) return "The conversation was compacted.";
      return data.error ? `The conversation could not be compacted. ${textField(data, "error")}` : undefined;
    case "session.truncation":
      return data.messagesRemovedDuringTruncation > 0
        ? "Copilot has dropped the oldest messages, to fit the model's context."
        : undefined;
    default:
      return undefined;
  }
}
