import { type AutomationEntry, AUTOMATIONS_CHANNEL, automationUri, newId } from "hostler/client";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useClient } from "../host/connection.ts";
import formStyles from "../new-session/new-session.module.css";
import { Line, PlanFields } from "../new-session/plan-fields.tsx";
import { type Plan, usePlan } from "../new-session/use-plan.ts";
import { paths } from "../paths.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Checkbox, Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { useAction } from "../ui/use-action.ts";
import { BLANK, choicesIn, type Draft, type DraftFieldsProps, draftOf, withDraft, withPlan } from "./draft.ts";
import styles from "./schedules.module.css";
import { TimeFields } from "./time-fields.tsx";

/** Without `entry`, it adds one. */
export function ScheduleForm({ entry }: { entry?: AutomationEntry }) {
  const client = useClient();
  const [resource] = useState(() => entry?.resource ?? automationUri(newId()));
  const [original] = useState(entry?.definition ?? BLANK);
  const [draft, setDraft] = useState(() => draftOf(original));
  const { plan, error } = usePlan(entry && choicesIn(original));
  const change = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });

  const [save, isSaving] = useAction(async (chosen: Plan) => {
    // A model or folder that is missing just now must outlive an edit of something else.
    const definition = withDraft(entry && !chosen.isChanged ? original : withPlan(original, chosen), draft);
    // It may have been paused since the form was opened.
    const changes = { ...definition, enabled: undefined };
    await client.dispatch(
      AUTOMATIONS_CHANNEL,
      entry
        ? { type: "automation/updateRequested", resource, changes }
        : { type: "automation/createRequested", resource, definition },
    );
    navigate(paths.schedule({ id: resource }), { replace: true });
  });

  return (
    <Page title={entry ? "Edit schedule" : "New schedule"} column>
      <Form className={formStyles.form} onSubmit={() => plan && save(plan)}>
        <input
          autoFocus
          required
          pattern=".*\S.*"
          aria-label="Name"
          placeholder="Name, such as Morning review"
          className={styles.name}
          value={draft.title}
          onChange={({ target }) => change({ title: target.value })}
        />
        <textarea
          required
          aria-label="Prompt"
          placeholder="What should the agent do each time?"
          className={formStyles.prompt}
          value={draft.prompt}
          onChange={({ target }) => change({ prompt: target.value })}
        />
        <div className={formStyles.fields}>
          <TimeFields draft={draft} onChange={change} />
        </div>
        {error ? (
          <ErrorState error={error} />
        ) : plan ? (
          <PlanFields plan={plan} isScheduled>
            <TermFields draft={draft} onChange={change} />
          </PlanFields>
        ) : (
          <Loading />
        )}
        <div className={formStyles.submit}>
          <ButtonLink href={paths.schedule({ id: entry?.resource })}>Cancel</ButtonLink>
          <Button type="submit" variant="primary" disabled={!plan?.isSettled} pending={isSaving}>
            {entry ? "Save" : "Add schedule"}
          </Button>
        </div>
      </Form>
    </Page>
  );
}

const CAPS = [
  { key: "minutes", label: "Minutes", min: 0, step: "any" },
  { key: "tokens", label: "Tokens", min: 1, step: 1 },
  { key: "costUsd", label: "US dollars", min: 0, step: "any" },
] as const;

function TermFields({ draft, onChange }: DraftFieldsProps) {
  return (
    <>
      <Line label="Delegation">
        <Checkbox checked={draft.delegates} onChange={(delegates) => onChange({ delegates })}>
          May hand work to other agents without asking
        </Checkbox>
      </Line>
      <Line label="Caps per run">
        <div className={styles.row}>
          {CAPS.map(({ key, label, ...range }) => (
            <Field key={key} label={label}>
              <input
                type="number"
                placeholder="No cap"
                {...range}
                value={draft[key]}
                onChange={({ target }) => onChange({ [key]: target.value })}
              />
            </Field>
          ))}
        </div>
        <small>A run that waits for you holds up later ones, until its minutes are over.</small>
      </Line>
    </>
  );
}
