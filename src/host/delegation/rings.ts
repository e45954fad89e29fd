// Where a ring of delegated work is broken.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { machineOfChat } from "./errands-route.ts";
import { delegatedBy, reachable } from "./progress.ts";

export const isSameErrand = (a: Assignment, b: Assignment): boolean =>
  a.from === b.from && a.to === b.to && a.cause.task === b.cause.task;

/** Chats that have given each other work in a ring, all idle, would wait for one another for ever. */
export function lastLinksOfRings(atRest: Assignment[], awaitedBy: Map<ChatId, ChatId[]>): Assignment[] {
  const reach = new Map([...awaitedBy.keys()].map((id) => [id, reachable(id, (each) => awaitedBy.get(each) ?? [])]));
  const awaits = (chat: ChatId, other: ChatId) => reach.get(chat)?.has(other) ?? false;
  // A ring that also waits for a chat outside it is not stuck yet.
  const links = atRest
    .filter(({ from, to }) => awaits(to, from) && [...(reach.get(to) ?? [])].every((other) => awaits(other, to)))
    .toSorted((a, b) => b.cause.path.length - a.cause.path.length);
  return atRest.filter((work) => {
    const last = links.find(({ to }) => awaits(to, work.to));
    // With the earlier laps of that link, whose shorter paths would otherwise start the ring again.
    return last && isSameErrand(work, last);
  });
}

/**
 * No host sees all of a ring that spans machines at one moment. But the link that came last is one whose taker has passed
 * nothing on since, and that much its own host knows.
 */
export function lastLinksAcrossMachines(host: Host, atRest: Assignment[]): Assignment[] {
  const isLastLink = (work: Assignment) => {
    const awaited = delegatedBy(host, work.to);
    if (awaited.length === 0 || host.store.assignments.isPassedOn(work)) return false;
    const ring = host.waits.awaitedBy(work.to);
    const spansMachines = [...ring].some((id) => machineOfChat(host, id));
    return spansMachines && ring.has(work.from) && awaited.every((id) => host.waits.awaitedBy(id).has(work.to));
  };
  const newest = atRest.filter((work) => atRest.findLast((other) => isSameErrand(work, other)) === work);
  const links = newest.filter(isLastLink);
  return atRest.filter((work) => links.some((link) => isSameErrand(work, link)));
}
