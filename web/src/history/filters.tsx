// The filters that search and usage share. They are kept in the address.
import type { HistoryFilters } from "hostler/client";
import { useMemo } from "react";
import { useAgents } from "../host/channel.ts";
import { useSessions } from "../host/sessions.ts";
import { addDays, isDay, startOf, today } from "../ui/days.ts";
import { useQuery } from "../ui/query.ts";
import styles from "./filters.module.css";

type Option = [value: string, label: string];

const PERIODS: Option[] = [
  ["all", "Any time"],
  ["1", "Today"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["custom", "Between dates"],
];

export type Filters = ReturnType<typeof useFilters>;

export function useFilters(usualPeriod: string) {
  const [query, setQuery] = useQuery();
  const get = (name: string) => query.get(name) || undefined;
  const dayAt = (name: string) => (isDay(get(name) ?? "") ? get(name) : undefined);
  const period = PERIODS.find(([value]) => value === get("days"))?.[0] ?? usualPeriod;
  const isCustom = period === "custom";
  const firstDay = isCustom ? dayAt("from") : period === "all" ? undefined : addDays(today(), 1 - Number(period));
  const lastDay = isCustom ? dayAt("to") : undefined;
  const params: HistoryFilters = {
    project: get("project"),
    agent: get("agent"),
    since: firstDay && startOf(firstDay).toISOString(),
    until: lastDay && startOf(addDays(lastDay, 1)).toISOString(),
  };
  const set = (name: string, value: string) => setQuery({ [name]: value || undefined }, { replace: true });
  return { period, firstDay, lastDay, params, set };
}

export function FilterFields({ period, firstDay, lastDay, params, set }: Filters) {
  const agents = useAgents().map(({ provider, displayName }): Option => [provider, displayName]);
  const projects = useProjects();
  return (
    <div className={styles.filters}>
      <Choice
        label="Project"
        options={[["", "All projects"], ...projects]}
        value={params.project}
        onChange={(value) => set("project", value)}
      />
      <Choice
        label="Agent"
        options={[["", "All agents"], ...agents]}
        value={params.agent}
        onChange={(value) => set("agent", value)}
      />
      <Choice label="Period" options={PERIODS} value={period} onChange={(value) => set("days", value)} />
      {period === "custom" && (
        <>
          {/* Left to themselves, since a year that is half typed is no day yet. */}
          <input
            type="date"
            aria-label="First day"
            defaultValue={firstDay}
            onChange={({ target }) => set("from", target.value)}
          />
          <input
            type="date"
            aria-label="Last day"
            defaultValue={lastDay}
            onChange={({ target }) => set("to", target.value)}
          />
        </>
      )}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  options: Option[];
  value?: string;
  onChange: (value: string) => void;
}

function Choice({ label, options, value = "", onChange }: ChoiceProps) {
  // A bookmark may name what the host no longer lists.
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {all.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

function useProjects(): Option[] {
  const { sessions } = useSessions();
  return useMemo(() => {
    const names = new Map<string, string>();
    for (const { project } of sessions.values()) if (project) names.set(project.uri, project.displayName);
    return [...names].sort(([, a], [, b]) => a.localeCompare(b));
  }, [sessions]);
}
