// A session's channel tells of all its chats, and one of them may have moved to a project that is not offered.
import { pathOf, projectOf } from "../../../host/folders.ts";
import { fieldsOf, textField } from "../../../protocol/json.ts";
import type { JsonObject } from "../../../protocol/state.ts";
import type { Fleet } from "../../fleet.ts";
import { behind } from "../channels.ts";
import type { WireEnvelope } from "../wire.ts";

export function withoutPrivatePeers(fleet: Fleet, state: JsonObject): JsonObject {
  const without = (list: unknown, isPrivate: (each: unknown) => boolean) =>
    Array.isArray(list) ? list.filter((each) => !isPrivate(each)) : list;
  return {
    ...state,
    chats: without(state.chats, (each) => isPrivateChat(fleet, textField(each, "resource"))),
    inputNeeded: without(state.inputNeeded, (each) => isPrivateChat(fleet, textField(each, "chat"))),
    workingDirectories: without(state.workingDirectories, (each) => isPrivateFolder(fleet, each)),
  };
}

export function isOfPrivateChat(fleet: Fleet, { action }: WireEnvelope): boolean {
  const uri = action.chat ?? fieldsOf(action.summary).resource ?? fieldsOf(action.request).chat;
  return (
    isPrivateChat(fleet, uri) || [action.directory, action.replacement].some((each) => isPrivateFolder(fleet, each))
  );
}

function isPrivateChat({ host, offers }: Fleet, uri: unknown): boolean {
  const chat = typeof uri === "string" ? behind(host, uri)?.chat : undefined;
  return chat !== undefined && !offers.allows(chat, "read");
}

function isPrivateFolder({ host, offers }: Fleet, uri: unknown): boolean {
  const folder = typeof uri === "string" ? pathOf(uri) : undefined;
  // An archived session's worktree is not on disk.
  return (
    folder !== undefined && !offers.projects.includes(host.store.sites.around(folder)?.project ?? projectOf(folder))
  );
}
