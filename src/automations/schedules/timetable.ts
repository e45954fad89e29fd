// Which of a schedule's times is next, and which is due. No time is handed out twice, whatever the clock does.
import type { RunOrigin, ScheduleTrigger } from "../../protocol/automations.ts";
import type { Cursor } from "../../store/automations.ts";
import { nextTime } from "./cron.ts";

/** A time that is noticed later than this has misfired. */
const GRACE_MS = 60_000;
const MAX_STRETCHES = 20;

interface Occurrence {
  trigger: ScheduleTrigger;
  atMs: number;
}

export interface Due {
  cursor: Cursor;
  origin: Extract<RunOrigin, { kind: "trigger" }>;
  /** It has misfired, and its policy is to let it go. */
  isSkipped: boolean;
}

export const nextDueMs = (triggers: ScheduleTrigger[], cursor: Cursor): number | undefined =>
  firstAfter(triggers, cursor, cursor.plannedMs)?.atMs;

/** One time stands for all that have come since the cursor was planned. Absent if none has. */
export function takeDue(triggers: ScheduleTrigger[], cursor: Cursor, nowMs: number): Due | undefined {
  const firstDue = (among: ScheduleTrigger[], afterMs: number) => {
    const first = firstAfter(among, cursor, afterMs);
    return first && first.atMs <= nowMs ? first : undefined;
  };
  const first = firstDue(triggers, cursor.plannedMs);
  if (!first) return undefined;
  const onTime = firstDue(triggers, Math.max(cursor.plannedMs, nowMs - GRACE_MS));
  const catchingUp = triggers.filter(({ misfirePolicy }) => misfirePolicy !== "skip");
  const taken = onTime ?? firstDue(catchingUp, cursor.plannedMs);
  const { trigger, atMs } = taken ?? first;
  const scheduledFor = new Date(atMs).toISOString();
  return {
    cursor: { ...cursor, plannedMs: nowMs, done: taken ? withDone(triggers, cursor, atMs) : cursor.done },
    origin: { kind: "trigger", triggerId: trigger.id, scheduledFor, ...(!onTime && { catchUp: true }) },
    isSkipped: !taken,
  };
}

function firstAfter(triggers: ScheduleTrigger[], cursor: Cursor, afterMs: number): Occurrence | undefined {
  const [first] = triggers
    .flatMap((trigger) => {
      const atMs = nextTime(trigger.schedule, Math.max(afterMs, cursor.sinceMs));
      return atMs === undefined ? [] : [{ trigger, atMs }];
    })
    .sort((a, b) => a.atMs - b.atMs);
  const stretch = first && cursor.done.find(({ firstMs, lastMs }) => firstMs <= first.atMs && first.atMs <= lastMs);
  return stretch ? firstAfter(triggers, cursor, stretch.lastMs) : first;
}

/**
 * Times that were passed over stay outside every stretch. So if a clock that ran ahead is put right, the schedule goes
 * on from the true time, and does not wait for the false one.
 */
function withDone(triggers: ScheduleTrigger[], cursor: Cursor, atMs: number): Cursor["done"] {
  const earlier = cursor.done.filter(({ lastMs }) => lastMs < atMs);
  const later = cursor.done.slice(earlier.length);
  const last = earlier.at(-1);
  const done =
    last && firstAfter(triggers, cursor, last.lastMs)?.atMs === atMs
      ? [...earlier.slice(0, -1), { ...last, lastMs: atMs }, ...later]
      : [...earlier, { firstMs: atMs, lastMs: atMs }, ...later];
  const [oldest, second, ...rest] = done;
  return oldest && second && done.length > MAX_STRETCHES ? [{ ...second, firstMs: oldest.firstMs }, ...rest] : done;
}
