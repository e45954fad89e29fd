import type { SessionAction } from "../actions.ts";
import { type Need, type SessionState, Status } from "../state.ts";
import { reduceCustomizations } from "./customizations.ts";
import {
  addOnce,
  compact,
  ignoreUnknown,
  keepIfSame,
  patch,
  remove,
  removeOrDrop,
  update,
  upsert,
  withActivity,
  withConfigValues,
  withFlag,
} from "./immutable.ts";

export function reduceSession(state: SessionState, action: SessionAction): SessionState {
  switch (action.type) {
    case "session/ready":
      return patch(state, { lifecycle: "ready" });
    case "session/creationFailed":
      return patch(state, { lifecycle: "failed", creationError: action.error });

    case "session/chatAdded":
      return patch(state, { chats: upsert(state.chats, action.summary, "resource") });
    case "session/chatRemoved":
      return removeChat(state, action.chat);
    case "session/chatUpdated":
      return patch(state, {
        chats: update(
          state.chats,
          (chat) => chat.resource === action.chat,
          (chat) => patch(chat, { ...compact(action.changes), resource: chat.resource }),
        ),
      });
    case "session/chatsReordered":
      return reorderChats(state, action.chats);
    case "session/defaultChatChanged":
      return patch(state, { defaultChat: action.defaultChat });

    case "session/titleChanged":
      return patch(state, { title: action.title });
    case "session/isReadChanged":
      return patch(state, { status: withFlag(state.status, Status.isRead, action.isRead) });
    case "session/isArchivedChanged":
      return patch(state, { status: withFlag(state.status, Status.isArchived, action.isArchived) });
    case "session/configChanged":
      return patch(state, { config: state.config && withConfigValues(state.config, action) });
    case "session/activityChanged":
      return patch(state, { activity: action.activity });
    case "session/changesetsChanged":
      return patch(state, { changesets: action.changesets });
    case "session/metaChanged":
      return patch(state, { _meta: action._meta });
    case "session/serverToolsChanged":
      return patch(state, { serverTools: action.tools });

    case "session/activeClientSet":
      return patch(state, { activeClients: upsert(state.activeClients, action.activeClient, "clientId") });
    case "session/activeClientRemoved":
      return patch(state, {
        activeClients: remove(state.activeClients, ({ clientId }) => clientId === action.clientId),
      });

    case "session/workingDirectorySet":
      return patch(state, { workingDirectories: addOnce(state.workingDirectories, action.directory) });
    case "session/workingDirectoryRemoved":
      return patch(state, {
        workingDirectories:
          state.workingDirectories && remove(state.workingDirectories, (uri) => uri === action.directory),
      });
    case "session/workingDirectoryReplaced":
      return replaceDirectory(state, action.directory, action.replacement);

    case "session/inputNeededSet":
      return withNeeds(state, upsert(state.inputNeeded, action.request, "id"));
    case "session/inputNeededRemoved":
      return withNeeds(
        state,
        removeOrDrop(state.inputNeeded, ({ id }) => id === action.id),
      );

    case "session/customizationsChanged":
      return patch(state, { customizations: action.customizations });
    case "session/customizationUpdated":
      return patch(state, { customizations: upsert(state.customizations, action.customization, "id") });
    case "session/customizationRemoved":
    case "session/customizationToggled":
    case "session/mcpServerStateChanged":
    case "session/mcpServerStartRequested":
    case "session/mcpServerStopRequested":
    case "session/mcpServerBackgroundRequested":
      return patch(state, {
        customizations: state.customizations && reduceCustomizations(state.customizations, action),
      });

    default:
      return ignoreUnknown(state, action);
  }
}

function removeChat(state: SessionState, uri: string): SessionState {
  const chats = remove(state.chats, ({ resource }) => resource === uri);
  if (chats === state.chats) return state;
  return patch(state, { chats, defaultChat: state.defaultChat === uri ? undefined : state.defaultChat });
}

function reorderChats(state: SessionState, order: string[]): SessionState {
  const byUri = new Map(state.chats.map((chat) => [chat.resource, chat]));
  const chats = [...new Set(order)].flatMap((uri) => byUri.get(uri) ?? []);
  const isPermutation = chats.length === order.length && chats.length === state.chats.length;
  return isPermutation ? patch(state, { chats: keepIfSame(state.chats, chats) }) : state;
}

function replaceDirectory(state: SessionState, directory: string, replacement: string): SessionState {
  const before = state.workingDirectories;
  if (!before?.includes(directory)) return state;
  const after = new Set(before.map((uri) => (uri === directory ? replacement : uri)));
  return patch(state, { workingDirectories: keepIfSame(before, [...after]) });
}

function withNeeds(state: SessionState, inputNeeded: Need[] | undefined): SessionState {
  if (inputNeeded === state.inputNeeded) return state;
  // A client that runs a tool is working, so nobody is being asked.
  const needsPerson = inputNeeded?.some(({ kind }) => kind !== "toolClientExecution");
  const status = needsPerson
    ? withActivity(state.status, Status.inputNeeded)
    : withFlag(state.status, Status.inputNeeded & ~Status.inProgress, false);
  return patch(state, { inputNeeded, status });
}
