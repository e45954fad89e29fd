// A session's channel tells of all its chats, and one of them may have moved to a project that is not offered.
import { fieldsOf, textField } from "../../../protocol/json.ts";
import type { JsonObject } from "../../../protocol/state.ts";
import type { Fleet } from "../../fleet.ts";
import { behind } from "../channels.ts";
import type { WireEnvelope } from "../wire.ts";

export function withoutPrivatePeers(fleet: Fleet, state: JsonObject): JsonObject {
  const kept = (list: unknown, key: string) =>
    Array.isArray(list) ? list.filter((each) => !isPrivate(fleet, textField(each, key))) : list;
  return { ...state, chats: kept(state.chats, "resource"), inputNeeded: kept(state.inputNeeded, "chat") };
}

export function isOfPrivateChat(fleet: Fleet, { action }: WireEnvelope): boolean {
  const uri = action.chat ?? fieldsOf(action.summary).resource ?? fieldsOf(action.request).chat;
  return typeof uri === "string" && isPrivate(fleet, uri);
}

function isPrivate({ host, offers }: Fleet, uri: string): boolean {
  const chat = behind(host, uri)?.chat;
  return chat !== undefined && !offers.allows(chat, "read");
}
