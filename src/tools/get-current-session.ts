import * as z from "zod";
import { linkTo, sessionOf } from "../host/targets.ts";
import { sessionRow } from "./describe.ts";
import { defineTool } from "./tool.ts";

export const getCurrentSession = defineTool({
  name: "get_current_session",
  title: "Look at this session",
  description: "Get this session's link, folder and permission level, and which of its chats this is.",
  input: z.object({}),
  plan: ({ host, caller }) => ({
    act() {
      const chat = caller();
      const here = {
        currentChat: chat.uri,
        currentChatLink: linkTo(host, chat),
        model: chat.model?.id,
        depth: chat.ancestors.length,
      };
      return { data: { ...sessionRow(host, sessionOf(host, chat)), ...here } };
    },
  }),
});
