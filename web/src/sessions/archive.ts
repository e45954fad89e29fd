import { counted, type SessionSummary } from "hostler/client";
import type { Connection } from "../host/connection.ts";
import { toast, toastError } from "../ui/toast.tsx";
import { isActive, isArchived, parentOf, titleOf } from "./facts.ts";

/** The sessions that it started go with it, except for those still at work. */
export function setArchived(
  { client, sessions }: Connection,
  session: Pick<SessionSummary, "resource" | "title">,
  archived: boolean,
): void {
  const childrenOf = Map.groupBy(sessions.store.get().sessions.values(), (each) => parentOf(each)?.session);
  const below = (uri: string): SessionSummary[] =>
    (childrenOf.get(uri) ?? []).flatMap((child) => [child, ...below(child.resource)]);
  const children = below(session.resource).filter((child) => isArchived(child) !== archived && !isActive(child));

  const mark = (isArchived: boolean) =>
    Promise.all(
      [session, ...children].map(({ resource }) =>
        client.dispatch(resource, { type: "session/isArchivedChanged", isArchived }),
      ),
    );
  const others = children.length > 0 ? ` and ${counted(children.length, "session")} under it` : "";
  const undo = { label: "Undo", run: () => void mark(false).catch(toastError) };
  mark(archived).then(
    () => archived && toast(`Archived “${titleOf(session)}”${others}.`, { action: undo }),
    toastError,
  );
}
