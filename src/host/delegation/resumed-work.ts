import type { ChatId } from "../../protocol/identity.ts";
import type { Cause } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { machineOfChat } from "./errands-route.ts";

/** What a giver heard of a turn's failure is out of date once the turn is resumed, and so is what it told its own giver. */
export function oweNewsAgain(host: Host, chat: ChatId, { task, path }: Cause): void {
  const { assignments } = host.store;
  const given = [...new Set(path)].flatMap((from) => assignments.between(task, from, chat));
  const work = given
    .filter(({ cause }) => cause.path.every((id, step) => path[step] === id))
    .toSorted((a, b) => a.cause.path.length - b.cause.path.length)
    .at(-1);
  if (!work?.wasReported || machineOfChat(host, work.from)) return;
  assignments.save({ ...work, state: "open", wasReported: false, toldOfNeed: false });
  host.scheduler.wake(work.from, task);
  oweNewsAgain(host, work.from, { task, path: work.cause.path.slice(0, -1) });
}
