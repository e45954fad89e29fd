// Whatever an agent or a transcript held, clients get a chat whose fields have the types that the protocol gives them.
import type { Rig } from "./rig.ts";
import type { Round } from "./round.ts";

const TEXT = /^(id|toolCallId|toolName|displayName|invocationMessage|pastTenseMessage|text|title|activity|model)$/;
const AMOUNT = /^(duration|\w+Tokens|costUsd)$/;

export async function checkChat(round: Round, rig: Rig, chat: string): Promise<void> {
  JSON.stringify(await rig.state(chat), function (key, value) {
    const isText =
      TEXT.test(key) || (key === "content" && "kind" in this) || (key === "message" && "errorType" in this);
    round.check(!isText || typeof value === "string", `A chat's ${key} is not text.`);
    round.check(!AMOUNT.test(key) || (typeof value === "number" && value >= 0), `A chat's ${key} is not an amount.`);
    return value;
  });
}
