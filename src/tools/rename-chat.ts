import * as z from "zod";
import { renameChat as rename } from "../host/labels.ts";
import { refuseRemote, resolveTarget } from "../host/targets.ts";
import { describeChat } from "./describe.ts";
import { target, title } from "./input.ts";
import { defineTool } from "./tool.ts";

export const renameChat = defineTool({
  name: "rename_chat",
  title: "Rename a chat",
  description: "Give a chat a new title. Renaming a session's main chat renames the session.",
  input: z.strictObject({ title, chat: target.optional().describe("The default is this chat.") }),
  plan({ host, caller }, input) {
    const chat = input.chat === undefined ? caller() : resolveTarget(host, input.chat);
    refuseRemote(chat, "Only the user can rename it from here.");
    return {
      guard: () => ({
        intents: [{ kind: "label", target: chat }],
        title: `Rename this chat to ${JSON.stringify(input.title)}?`,
        details: describeChat(host, chat),
      }),
      act() {
        rename(host, chat, input.title);
        return { sentence: `Renamed the chat to ${JSON.stringify(input.title)}.` };
      },
    };
  },
});
