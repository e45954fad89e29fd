import * as z from "zod";
import { resolveTarget } from "../host/targets.ts";
import { describeChat } from "./describe.ts";
import { target, timeoutMs, timeoutSeconds } from "./input.ts";
import { defineTool } from "./tool.ts";
import { followWait } from "./waiting.ts";

const MAX_CHATS = 40;

export const WAITING =
  "Wait until chats have finished, and get each one's outcome and final text. A chat is finished when it is idle, " +
  "has nothing queued, and the work that it delegated is finished. Returns early if a message comes for you.";

export const waitFor = defineTool({
  name: "wait_for",
  title: "Wait for other chats",
  description: `${WAITING} You need not wait: if you end your turn, a notice starts your next one.`,
  input: z.strictObject({
    chats: z.array(target).min(1).max(MAX_CHATS),
    mode: z.enum(["all", "any"]).optional().describe("The default is all."),
    timeoutSeconds,
  }),
  plan({ host, caller }, input) {
    const targets = [...new Set(input.chats.map((spelling) => resolveTarget(host, spelling).id))];
    return {
      guard() {
        const chats = targets.map((id) => host.ledger.chat(id));
        for (const chat of chats) host.waits.guardCircle(caller(), chat);
        return {
          intents: chats.map((chat) => ({ kind: "read", target: chat })),
          title: "Read the results of other chats?",
          details: chats.map((chat) => describeChat(host, chat)).join("\n\n"),
        };
      },
      act: () => ({ wait: { targets, mode: input.mode ?? "all", timeoutMs: timeoutMs(input.timeoutSeconds) } }),
    };
  },
  follow: followWait,
});
