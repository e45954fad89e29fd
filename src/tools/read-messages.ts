import * as z from "zod";
import { consume, revise } from "../host/inbox.ts";
import { sliceWhole } from "../host/text.ts";
import type { Delivery } from "../store/records.ts";
import { largestThatFits, MAX_DATA_BYTES, pageThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";

/** For an outside caller, whose inbox starts no turns. */
export const readMessages = defineTool({
  name: "read_messages",
  title: "Read messages",
  description:
    "Take the oldest unread messages: replies from the chats that you gave work, and notices that work has ended or " +
    "needs the user. Other agents wrote them, not the user.",
  input: z.object({}),
  plan: ({ host, caller }) => ({
    act() {
      const inbox = host.store.inbox.of(caller().id);
      const [first] = inbox;
      if (!first) return { data: { messages: [] } };

      const start = largestThatFits(2, MAX_DATA_BYTES, (length) =>
        rowOf(first, sliceWhole(first.message.text, 0, length)),
      );
      const rest = first.message.text.slice(start.text.length);
      if (rest) {
        revise(host, first, { kind: first.kind, message: { ...first.message, text: rest } });
        return { data: { messages: [start], note: "The next call goes on with this message." } };
      }
      const { rows } = pageThatFits(inbox, (delivery) => rowOf(delivery, delivery.message.text));
      for (const delivery of inbox.slice(0, rows.length)) consume(host, delivery);
      return { data: { messages: rows } };
    },
  }),
});

function rowOf({ sender }: Delivery, text: string) {
  return sender.kind === "chat" ? { from: sender.link, provider: sender.agent, text } : { from: "Hostler", text };
}
