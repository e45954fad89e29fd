// Lays sessions out as the rows of a list: by project, each followed by its peer chats and its children.
import type { SessionSummary } from "hostler/client";
import { parentOf } from "./facts.ts";

export type PeerChat = NonNullable<SessionSummary["chats"]>[number];

export type Row = { key: string } & (
  | { kind: "project"; project: SessionSummary["project"]; count: number; isFolded: boolean }
  | { kind: "session"; session: SessionSummary; depth: number }
  | { kind: "chat"; session: SessionSummary; chat: PeerChat; depth: number }
);

interface Family {
  root: SessionSummary;
  members: { session: SessionSummary; depth: number }[];
  /** Of any member, so that a parent does not sink while its children work. */
  latestMs: number;
}

/** A session whose parent is not among `sessions` stands by itself. */
function familiesOf(sessions: SessionSummary[]): Family[] {
  const uris = new Set(sessions.map(({ resource }) => resource));
  const childrenOf = Map.groupBy(sessions, (session) => {
    const parent = parentOf(session)?.session;
    return parent !== undefined && uris.has(parent) ? parent : undefined;
  });
  const membersFrom = (session: SessionSummary, depth: number): Family["members"] => [
    { session, depth },
    ...(childrenOf.get(session.resource) ?? [])
      .toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))
      .flatMap((child) => membersFrom(child, depth + 1)),
  ];
  return (childrenOf.get(undefined) ?? []).map((root) => {
    const members = membersFrom(root, 0);
    const latestMs = members.reduce((latest, { session }) => Math.max(latest, Date.parse(session.modifiedAt)), 0);
    return { root, members, latestMs };
  });
}

/** `folded` holds the keys of the project rows that show nothing below them. */
export function rowsOf(sessions: SessionSummary[], folded: readonly string[]): Row[] {
  const families = familiesOf(sessions).sort((a, b) => b.latestMs - a.latestMs);
  const rows: Row[] = [];
  for (const [key, inProject] of Map.groupBy(families, ({ root }) => root.project?.uri ?? "none")) {
    const members = inProject.flatMap((family) => family.members);
    const isFolded = folded.includes(key);
    rows.push({ kind: "project", key, project: inProject[0]?.root.project, count: members.length, isFolded });
    for (const { session, depth } of isFolded ? [] : members) {
      rows.push({ kind: "session", key: session.resource, session, depth });
      for (const chat of peersOf(session)) {
        rows.push({ kind: "chat", key: chat.resource, session, chat, depth: depth + 1 });
      }
    }
  }
  return rows;
}

/** A runtime's own subagents are reached from their tool cards, and would crowd the list. */
const peersOf = ({ chats = [], defaultChat }: SessionSummary): PeerChat[] =>
  chats.filter(({ resource, interactivity = "full" }) => resource !== defaultChat && interactivity === "full");
