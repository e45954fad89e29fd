// Changes where a session or chat works, and tells clients. The folder must be there already.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import type { SessionState } from "../../protocol/state.ts";
import type { Chat, Workspace } from "../../store/records.ts";
import type { Host } from "../host.ts";

const uriOf = (folder: string): string => pathToFileURL(folder).href;

export const projectInfo = (project: string): SessionState["project"] => ({
  uri: uriOf(project),
  displayName: basename(project),
});

/** Takes along every chat that has no workspace of its own. */
export function relocateSession(host: Host, id: SessionId, { cwd, project, worktree }: Workspace): void {
  const { ledger } = host;
  const old = ledger.session(id);
  // AHP has no action for a project: clients learn of it through the session's summary.
  ledger.updateSession(id, { cwd, project, worktree, state: { ...old.state, project: projectInfo(project) } });
  if (cwd === old.cwd) return;
  const replaced = { directory: uriOf(old.cwd), replacement: uriOf(cwd) };
  ledger.applyToSession(id, { type: "session/workingDirectoryReplaced", ...replaced });
  for (const chat of chatsOf(host, id)) if (!chat.workspace) startAfresh(host, chat.id);
  announceFolders(host, id);
}

/** Moves this chat alone. A session is where its default chat is, so that one leaves the others behind. */
export function relocateChat(host: Host, chat: Chat, workspace: Workspace): void {
  const { id, defaultChat, cwd, project, worktree } = host.ledger.session(chat.sessionId);
  if (chat.id === defaultChat) {
    for (const peer of chatsOf(host, id)) {
      if (peer.id !== chat.id && !peer.workspace) pin(host, peer, { cwd, project, worktree });
    }
    return relocateSession(host, id, workspace);
  }
  host.ledger.applyToSession(id, { type: "session/workingDirectorySet", directory: uriOf(workspace.cwd) });
  pin(host, chat, workspace);
  startAfresh(host, chat.id);
  announceFolders(host, id);
}

/** A session lists its own folder, and after it those of the chats that work elsewhere. */
export function announceFolders(host: Host, id: SessionId): void {
  const session = host.ledger.findSession(id);
  if (!session) return;
  const shown = session.state.workingDirectories ?? [];
  const used = [session.cwd, ...chatsOf(host, id).flatMap(({ workspace }) => workspace?.cwd ?? [])].map(uriOf);
  for (const directory of new Set([...used, ...shown])) {
    if (!shown.includes(directory)) host.ledger.applyToSession(id, { type: "session/workingDirectorySet", directory });
    if (!used.includes(directory)) {
      host.ledger.applyToSession(id, { type: "session/workingDirectoryRemoved", directory });
    }
  }
}

function pin(host: Host, { id, state }: Chat, workspace: Workspace): void {
  const { ledger } = host;
  ledger.updateChat(id, { workspace });
  for (const directory of state.workingDirectories ?? []) {
    ledger.applyToChat(id, { type: "chat/workingDirectoryRemoved", directory });
  }
  ledger.applyToChat(id, { type: "chat/workingDirectorySet", directory: uriOf(workspace.cwd) });
}

/** Some runtimes tie a conversation to the folder that it began in, so a new one is told the history. */
function startAfresh(host: Host, id: ChatId): void {
  host.store.turns.clearCheckpoints(id);
  host.ledger.updateChat(id, { conversation: { kind: "new" } });
  host.ledger.afterCommit(() => host.runners.reset(id));
}

const chatsOf = (host: Host, id: SessionId): Chat[] =>
  host.store.chats.inSession(id).map((each) => host.ledger.chat(each));
