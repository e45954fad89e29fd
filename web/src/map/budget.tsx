// What a task has used, and what it has left.
import type { TaskInfo } from "hostler/client";
import { describeCost, formatCount, formatDollars } from "../ui/amounts.ts";
import { useNow } from "../ui/now.ts";
import { formatSeconds } from "../ui/time.ts";
import styles from "./map.module.css";

const NEARLY_SPENT = 0.8;

/** `endedAt` is when a task that has gone quiet last did anything. */
export function Budget({ task, endedAt }: { task: TaskInfo; endedAt?: string }) {
  const { spending, limits, used } = task;
  const now = useNow(1000);
  // A paused task's time goes on passing.
  const until = endedAt && task.quiet && task.state !== "paused" ? Date.parse(endedAt) : now;
  const seconds = (until - Date.parse(task.startedAt)) / 1000;
  return (
    <dl className={styles.budget}>
      <Gauge label="Tokens" used={spending.tokens} limit={limits.tokens} format={formatCount} />
      <Gauge
        label="Cost"
        used={spending.costUsd}
        shown={describeCost(spending)}
        limit={limits.costUsd}
        format={formatDollars}
      />
      <Gauge label="Time" used={seconds} limit={limits.seconds} format={formatSeconds} />
      <Gauge label="New chats" used={used.created} limit={limits.created} format={String} />
      <Gauge label="Messages" used={used.messages} limit={limits.messages} format={String} />
    </dl>
  );
}

interface GaugeProps {
  label: string;
  used: number;
  shown?: string;
  limit: number | undefined;
  format: (amount: number) => string;
}

function Gauge({ label, used, limit, format, shown = format(used) }: GaugeProps) {
  const share = limit === undefined ? 0 : used >= limit ? 1 : used / limit;
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <strong>{shown}</strong>{" "}
        <span title={limit === undefined ? undefined : `The limit is ${format(limit)}`}>
          {limit === undefined ? "no cap" : `${format(Math.max(0, limit - used))} left`}
        </span>
        <div className={styles.bar} data-level={share === 1 ? "spent" : share >= NEARLY_SPENT ? "low" : undefined}>
          <div style={{ width: `${share * 100}%` }} />
        </div>
      </dd>
    </div>
  );
}
