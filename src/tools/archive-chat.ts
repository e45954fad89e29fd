import * as z from "zod";
import { markArchived } from "../host/labels.ts";
import { isDefaultChat, linkTo, refuseRemote, resolveTarget, sessionOf } from "../host/targets.ts";
import { invalid } from "../protocol/errors.ts";
import { describeChat } from "./describe.ts";
import { target } from "./input.ts";
import { defineTool } from "./tool.ts";
import { followSaving, worktreesOf } from "./workspaces/saving.ts";

export const archiveChat = defineTool({
  name: "archive_chat",
  title: "Archive a chat",
  description:
    "Put another chat away. A session's main chat takes its whole session with it. The user can bring it back.",
  input: z.strictObject({ chat: target }),
  plan({ host, caller }, input) {
    const chat = resolveTarget(host, input.chat);
    refuseRemote(chat, "Only the user can archive it from here.");
    if (chat.id === caller().id) throw invalid("That is the current chat, which cannot archive itself.");
    if (chat.id === sessionOf(host, caller()).defaultChat) {
      throw invalid("That is the current session's main chat, and would take the current chat with it.");
    }
    return {
      guard: () => ({
        intents: [{ kind: "label", target: chat }],
        title: "Archive this chat?",
        details: describeChat(host, chat),
      }),
      act() {
        markArchived(host, chat, true);
        return {
          sentence: `Archived the ${isDefaultChat(host, chat) ? "session" : "chat"}: ${linkTo(host, chat)}`,
          data: worktreesOf(host, chat.sessionId),
        };
      },
    };
  },
  follow: followSaving,
});
