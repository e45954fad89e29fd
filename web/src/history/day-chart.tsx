import { formatCost, formatTokens, type UsageRow } from "hostler/client";
import { useState } from "react";
import { useAgentName } from "../host/channel.ts";
import { addDays, formatDay, today } from "../ui/days.ts";
import styles from "./day-chart.module.css";
import type { Filters } from "./filters.tsx";
import type { Measure } from "./measures.ts";

const MOST_DAYS = 366;
const FEWEST_DAYS = 7;
const COLOURS = ["#6269e0", "#e0883a", "#2fa59a", "#cf5c96", "#5aa7e6", "#9a9f3c", "#8c8f9a"];

interface DayChartProps {
  /** One row for each day that had any use, oldest first. */
  days: UsageRow[];
  /** The same, by agent. */
  parts: UsageRow[];
  measure: Measure;
  range: Pick<Filters, "firstDay" | "lastDay">;
}

/** A column for each day, stacked by agent. */
export function DayChart({ days, parts, measure, range }: DayChartProps) {
  const [pointed, setPointed] = useState<string>();
  const columns = daysBetween(range.firstDay ?? days[0]?.day, range.lastDay);
  const totals = new Map(days.map((row) => [row.day, row]));
  const stacks = Map.groupBy(parts, ({ day }) => day);
  const agents = [...new Set(parts.map(({ agent = "" }) => agent))].sort();
  const colourOf = (agent = "") => COLOURS[agents.indexOf(agent) % COLOURS.length];
  const top = roundUp(Math.max(...columns.map((day) => totals.get(day)).map((row) => (row ? measure.of(row) : 0))));
  const isUnpriced = (row?: UsageRow) => measure.value === "cost" && row?.costUnknown;
  const ticks = [0, columns.length >> 1, columns.length - 1].map((index) => formatDay(columns[index] ?? today()));

  return (
    <figure className={styles.chart}>
      <figcaption>
        {agents.map((agent) => (
          <Key key={agent} agent={agent} colour={colourOf(agent)} />
        ))}
        {days.some(isUnpriced) && (
          <span>
            <i className={styles.unknown} /> Unknown cost
          </span>
        )}
        <strong>{pointed && describe(pointed, totals.get(pointed))}</strong>
      </figcaption>
      <div aria-hidden className={styles.scale}>
        {[top, top / 2, 0].map((value, index) => (
          <span key={index}>{top > 0 && measure.format(value)}</span>
        ))}
      </div>
      <div
        role="img"
        aria-label={`${measure.label} by day, from ${ticks[0]} to ${ticks[2]}. The table below has the figures.`}
        className={styles.plot}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
      >
        {columns.map((day) => (
          <div key={day} onPointerEnter={() => setPointed(day)}>
            {stacks
              .get(day)
              ?.toSorted((a, b) => agents.indexOf(a.agent ?? "") - agents.indexOf(b.agent ?? ""))
              .map((part) => (
                <i
                  key={part.agent}
                  style={{ height: `${(100 * measure.of(part)) / (top || 1)}%`, background: colourOf(part.agent) }}
                />
              ))}
            {isUnpriced(totals.get(day)) && <i className={styles.unknown} />}
          </div>
        ))}
      </div>
      <div aria-hidden className={styles.days}>
        {ticks.map((tick, index) => (
          <span key={index}>{tick}</span>
        ))}
      </div>
    </figure>
  );
}

function Key({ agent, colour }: { agent: string; colour?: string }) {
  return (
    <span>
      <i style={{ background: colour }} /> {useAgentName(agent)}
    </span>
  );
}

const describe = (day: string, row: UsageRow | undefined): string =>
  `${formatDay(day)}: ${row ? `${formatTokens(row)} tokens · ${formatCost(row)}` : "nothing"}`;

function daysBetween(first = today(), last = today()): string[] {
  const days: string[] = [];
  let day = last < today() ? last : today();
  for (; days.length < MOST_DAYS && (day >= first || days.length < FEWEST_DAYS); day = addDays(day, -1)) days.push(day);
  return days.reverse();
}

/** To a figure that halves neatly. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
