import { type AutomationEntry, AUTOMATIONS_CHANNEL, formatAge } from "hostler/client";
import { CalendarClock, CalendarX, Plus } from "lucide-react";
import { Link } from "wouter";
import { useChannel } from "../host/channel.ts";
import { paths } from "../paths.ts";
import { Badge } from "../ui/badge.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { PHASE_LABELS, PhaseIcon } from "../ui/phase-icon.tsx";
import { useQuery } from "../ui/query.ts";
import { Item, Items } from "../ui/section.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { describeNext, describeTriggers, phaseOfRun } from "./describe.ts";
import { ScheduleActions } from "./schedule-actions.tsx";
import { ScheduleForm } from "./schedule-form.tsx";
import { SchedulePage } from "./schedule-page.tsx";

/** The list, or the schedule or form that the address names. */
export function SchedulesPage() {
  const [query] = useQuery();
  const { state, error } = useChannel("automation", AUTOMATIONS_CHANNEL);
  const id = query.get("id");
  const entry = state?.entries.find(({ resource }) => resource === id);
  if (query.has("edit") && (entry || id === null)) return <ScheduleForm key={id} entry={entry} />;
  if (entry) return <SchedulePage entry={entry} />;

  const add = (
    <ButtonLink href={paths.schedule({ edit: true })} variant="primary" size="sm" icon={Plus}>
      New
    </ButtonLink>
  );
  return (
    <Page title="Schedules" actions={add} column>
      {error ? <ErrorState error={error} /> : !state ? <Loading /> : id ? <Missing /> : <List {...state} />}
    </Page>
  );
}

function Missing() {
  const back = <ButtonLink href={paths.schedule()}>All schedules</ButtonLink>;
  return (
    <EmptyState icon={CalendarX} title="This schedule is not here" actions={back}>
      It has been deleted, or the address is wrong.
    </EmptyState>
  );
}

function List({ entries }: { entries: AutomationEntry[] }) {
  if (entries.length === 0) {
    const add = <ButtonLink href={paths.schedule({ edit: true })}>Add a schedule</ButtonLink>;
    return (
      <EmptyState icon={CalendarClock} title="Nothing is scheduled" actions={add}>
        Give an agent a task that repeats, such as a review each morning. It runs while the host does, with no page
        open.
      </EmptyState>
    );
  }
  return (
    <Items>
      {entries.map((entry) => (
        <Schedule key={entry.resource} entry={entry} />
      ))}
    </Items>
  );
}

function Schedule({ entry }: { entry: AutomationEntry }) {
  const { resource, definition, nextRunAt, runs } = entry;
  const [last] = runs;
  const title = (
    <>
      <Link href={paths.schedule({ id: resource })}>{definition.title}</Link>
      {!definition.enabled && <Badge>Paused</Badge>}
    </>
  );
  const news = [
    nextRunAt && `Next: ${describeNext(entry)}`,
    last
      ? `Last run: ${PHASE_LABELS[phaseOfRun(last)].toLowerCase()}, ${formatAge(last.lifecycle.createdAt)}`
      : "It has not run yet",
  ];
  return (
    <Item
      label={definition.title}
      icon={<PhaseIcon phase={last ? phaseOfRun(last) : "idle"} />}
      title={title}
      actions={<ScheduleActions entry={entry} />}
    >
      <p>{describeTriggers(entry)}</p>
      <p>{news.filter(Boolean).join(" · ")}</p>
    </Item>
  );
}
