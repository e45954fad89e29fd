// What is offered may refer to a chat that is not: as a parent, a sender, a step of a path or a member of a task.
import { withoutPath } from "../../../host/delegation/limits.ts";
import { Meta } from "../../../protocol/extensions.ts";
import { type ChatId, chatUri, parseTarget, sessionUri } from "../../../protocol/identity.ts";
import { isJsonObject, textField } from "../../../protocol/json.ts";
import type { Chat } from "../../../store/records.ts";
import type { Fleet } from "../../fleet.ts";
import { aliasOf, isPublic } from "../../private-chats.ts";

const NAMING_KEYS = new Set(["chat", "session", "parent", "link", "from", "resource", "sourceChat", "sourceSession"]);
const PROSE_KEYS = new Set(["message", "text", "content", "error", "user"]);

/** A state, action or answer as `viewer` may have it: with aliases for private chats, and without their titles. */
export function concealed<Value>(fleet: Fleet, viewer: string, whole: Value): Value {
  const { ledger } = fleet.host;
  const isPrivate = (chat: Chat) => chat.machine !== viewer && !isPublic(fleet, chat);

  function chatNamed(spelling: string): Chat | undefined {
    const target = parseTarget(spelling);
    if (target?.kind === "chat") return ledger.findChat(target.chat);
    const session = target?.kind === "session" ? ledger.findSession(target.session) : undefined;
    return session && ledger.findChat(session.defaultChat);
  }

  function aliased(spelling: string): string {
    const chat = chatNamed(spelling);
    if (!chat || !isPrivate(chat)) return spelling;
    return (spelling === chat.uri ? chatUri : sessionUri)(aliasOf(chat.id));
  }

  /** Nothing says whether a deleted chat was offered. */
  function isNameless(uri: string): boolean {
    const chat = chatNamed(uri);
    return !chat || isPrivate(chat);
  }

  function conceal(value: unknown, key: string, outerKey: string): unknown {
    if (Array.isArray(value)) return value.map((each) => conceal(each, key, outerKey));
    if (typeof value === "string") {
      const step = outerKey === Meta.cause ? ledger.findChat(value as ChatId) : undefined;
      if (step && isPrivate(step)) return aliasOf(step.id);
      return NAMING_KEYS.has(key) ? aliased(value) : PROSE_KEYS.has(key) ? withoutPath(value) : value;
    }
    if (!isJsonObject(value)) return value;
    const chat = textField(value, "chat");
    if (key === Meta.parent && isNameless(chat)) return undefined;
    const fields = Object.entries(value).map(([name, each]) => [name, conceal(each, name, key)]);
    return { ...Object.fromEntries(fields), ...(chat && "title" in value && isNameless(chat) && { title: "" }) };
  }

  return conceal(whole, "", "") as Value;
}
