import { type AutomationEntry, conditionOf, counted, lastSkipOf, type RunSummary, termsIn } from "hostler/client";
import { ArrowLeft } from "lucide-react";
import { Link } from "wouter";
import { useAgentName, useModelName } from "../host/channel.ts";
import { levelsIn } from "../host/levels.ts";
import { useRequest } from "../host/request.ts";
import { paths } from "../paths.ts";
import { Badge } from "../ui/badge.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { PHASE_LABELS, PhaseIcon } from "../ui/phase-icon.tsx";
import { Facts, Item, Items, Note, Problem, Section } from "../ui/section.tsx";
import { formatSeconds, formatTime } from "../ui/time.ts";
import { describeNext, describeTriggers, phaseOfRun } from "./describe.ts";
import { choicesIn } from "./draft.ts";
import { ScheduleActions } from "./schedule-actions.tsx";

export function SchedulePage({ entry }: { entry: AutomationEntry }) {
  const { definition, runs } = entry;
  const back = <ButtonLink href={paths.schedule()} variant="ghost" icon={ArrowLeft} aria-label="All schedules" />;
  const actions = (
    <>
      {!definition.enabled && <Badge>Paused</Badge>}
      <ScheduleActions entry={entry} />
    </>
  );
  return (
    <Page title={definition.title} lead={back} actions={actions} column>
      <Settings entry={entry} />
      <Section title="Runs">
        {runs.length > 0 ? (
          <Items>
            {runs.map((run) => (
              <Run key={run.resource} run={run} />
            ))}
          </Items>
        ) : (
          <Note>It has not run yet.</Note>
        )}
      </Section>
    </Page>
  );
}

function Settings({ entry }: { entry: AutomationEntry }) {
  const { definition, runCount = 0 } = entry;
  const { folder, runners, level = "ask", worktree } = choicesIn(definition);
  const { provider = "", model } = runners?.[0] ?? {};
  const agent = [useAgentName(provider) || "The host’s default", useModelName(provider, model)];
  const { limits = {}, allowDelegation, grantLevel } = termsIn(definition.message);
  const schema = useRequest("resolveSessionConfig", {}).data?.schema;
  const levelName = schema && levelsIn(schema).find(({ value }) => value === level)?.label;
  const caps = [
    limits.seconds && counted(Number((limits.seconds / 60).toFixed(2)), "minute"),
    limits.tokens && `${limits.tokens.toLocaleString()} tokens`,
    limits.costUsd && `$${limits.costUsd}`,
  ];
  const maxRuns = conditionOf(definition, "afterRuns")?.max;
  const until = conditionOf(definition, "afterDate")?.date;
  const skip = lastSkipOf(entry);
  const facts = {
    Prompt: definition.message.text,
    When: describeTriggers(entry),
    "Next run": describeNext(entry),
    "Last skipped": skip && `${formatTime(skip.time)}: ${skip.reason}`,
    "Runs used": maxRuns && `${runCount} of ${maxRuns}`,
    Until: until && formatTime(until),
    Agent: agent.filter(Boolean).join(" · "),
    Folder: folder && `${folder}${worktree ? ", in a worktree" : ""}`,
    Permissions: `${levelName ?? level}${allowDelegation || grantLevel ? ", and may delegate" : ""}`,
    "Caps per run": caps.filter(Boolean).join(" · "),
  };
  return <Facts facts={facts} />;
}

function Run({ run }: { run: RunSummary }) {
  const { lifecycle, origin, primarySession, sessionCount } = run;
  const time = formatTime(lifecycle.createdAt);
  const phase = phaseOfRun(run);
  const tookMs = "completedAt" in lifecycle && Date.parse(lifecycle.completedAt) - Date.parse(lifecycle.createdAt);
  const facts = [
    PHASE_LABELS[phase],
    origin.kind === "manual" ? "started by hand" : origin.catchUp && "caught up late",
    tookMs && tookMs >= 1000 && formatSeconds(tookMs / 1000),
    sessionCount > 1 && counted(sessionCount, "session"),
  ];
  return (
    <Item
      label={time}
      icon={<PhaseIcon phase={phase} />}
      title={primarySession && <Link href={paths.session(primarySession)}>{time}</Link>}
    >
      <p>{facts.filter(Boolean).join(" · ")}</p>
      {lifecycle.status === "failed" && <Problem>{lifecycle.error.message}</Problem>}
    </Item>
  );
}
