import * as z from "zod";
import { cancelBranch } from "../host/delegation/control.ts";
import { linkTo, resolveTarget } from "../host/targets.ts";
import { invalid } from "../protocol/errors.ts";
import { target } from "./input.ts";
import { largestThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";

export const cancelWork = defineTool({
  name: "cancel_work",
  title: "Cancel delegated work",
  description:
    "Stop a chat that you created, or that one of those created, and all that it started. The chats are kept, and " +
    "you get no notice of them. Work that the user began there goes on.",
  input: z.strictObject({ chat: target }),
  actsOnce: true,
  plan({ host, caller }, input) {
    const chat = resolveTarget(host, input.chat);
    if (!chat.ancestors.includes(caller().id)) {
      throw invalid("That chat does not descend from the current chat. Ask the user to stop it, or send it a message.");
    }
    return {
      act() {
        const links = cancelBranch(host, caller(), host.ledger.chat(chat.id)).map((stopped) => linkTo(host, stopped));
        return {
          data: largestThatFits(0, links.length, (count) => ({
            count: links.length,
            cancelled: links.slice(0, count),
          })),
        };
      },
    };
  },
});
