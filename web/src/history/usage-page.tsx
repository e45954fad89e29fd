import { formatCost, type UsageAmount, type UsageGroup, type UsageRow } from "hostler/client";
import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useAgentName } from "../host/channel.ts";
import { folderName } from "../host/folders.ts";
import { useRequest } from "../host/request.ts";
import { paths } from "../paths.ts";
import { titleOf } from "../sessions/facts.ts";
import { formatCount } from "../ui/amounts.ts";
import { formatDay } from "../ui/days.ts";
import { Page } from "../ui/page.tsx";
import { useQuery } from "../ui/query.ts";
import { Note, Section } from "../ui/section.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { TIME_ZONE } from "../ui/time.ts";
import { DayChart } from "./day-chart.tsx";
import { FilterFields, type Filters, useFilters } from "./filters.tsx";
import { type Measure, MEASURES } from "./measures.ts";
import { UsageTable } from "./usage-table.tsx";
import styles from "./usage.module.css";

const useUsage = ({ params }: Filters, ...by: UsageGroup[]) =>
  useRequest("x-hostler/usage", { ...params, by, timeZone: TIME_ZONE });

export function UsagePage() {
  const filters = useFilters("30");
  const [query] = useQuery();
  const measure = MEASURES.find(({ value }) => value === query.get("show")) ?? MEASURES[0];
  const switcher = (
    <Segmented
      label="Measure"
      options={MEASURES}
      value={measure.value}
      onChange={(show) => filters.set("show", show)}
    />
  );
  return (
    <Page title="Usage" actions={switcher} column>
      <FilterFields {...filters} />
      <Report filters={filters} measure={measure} />
    </Page>
  );
}

interface ReportProps {
  filters: Filters;
  measure: Measure;
}

function Report(props: ReportProps) {
  const { filters, measure } = props;
  const answers = [useUsage(filters, "day"), useUsage(filters, "day", "agent")];
  const failed = answers.find(({ error }) => error);
  if (failed) return <ErrorState error={failed.error} onRetry={failed.reload} />;
  const [days, parts] = answers.map(({ latest }) => latest);
  if (!days || !parts) return <Loading />;
  if (days.rows.length === 0) {
    return (
      <EmptyState icon={ChartColumn} title="No usage in this period">
        Tokens and costs show here as agents report them.
      </EmptyState>
    );
  }
  return (
    <>
      <Totals total={days.total} />
      <Section title="By day">
        <DayChart days={days.rows} parts={parts.rows} measure={measure} range={filters} />
        <details className={styles.figures}>
          <summary>Show as a table</summary>
          <UsageTable
            heading="Day"
            rows={days.rows.toReversed()}
            measure={measure}
            nameOf={({ day = "" }) => formatDay(day, "numeric")}
          />
        </details>
      </Section>
      <Breakdown
        {...props}
        group="project"
        heading="Project"
        nameOf={({ project = "" }) => <span title={project}>{folderName(project)}</span>}
      />
      <Breakdown {...props} group="agent" heading="Agent" nameOf={({ agent = "" }) => <AgentName provider={agent} />} />
      <Breakdown {...props} group="tree" heading="Session tree" nameOf={treeName} />
    </>
  );
}

function Totals({ total }: { total: UsageAmount }) {
  const figures = {
    Cost: formatCost(total),
    Input: formatCount(total.inputTokens),
    Output: formatCount(total.outputTokens),
    "Read from cache": formatCount(total.cacheReadTokens),
  };
  return (
    <div className={styles.summary}>
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {total.costUnknown && <Note>Some turns came with no price, so the real cost may be higher.</Note>}
    </div>
  );
}

interface BreakdownProps extends ReportProps {
  group: UsageGroup;
  heading: string;
  nameOf: (row: UsageRow) => ReactNode;
}

function Breakdown({ filters, group, ...table }: BreakdownProps) {
  const { latest, error, reload } = useUsage(filters, group);
  const { measure, heading } = table;
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!latest) return null;
  return (
    <Section title={`By ${heading.toLowerCase()}`}>
      <UsageTable {...table} rows={latest.rows.toSorted((a, b) => measure.of(b) - measure.of(a))} />
    </Section>
  );
}

const AgentName = ({ provider }: { provider: string }) => useAgentName(provider);

const treeName = ({ tree = "", title }: UsageRow): ReactNode =>
  title === undefined ? <i>A deleted session</i> : <Link href={paths.target(tree)}>{titleOf({ title })}</Link>;
