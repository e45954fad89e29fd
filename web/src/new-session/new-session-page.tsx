import { type PermissionLevel, startTurn, userMessage } from "hostler/client";
import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useClient } from "../host/connection.ts";
import { paths } from "../paths.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { MODIFIER } from "../ui/keys.ts";
import { Page } from "../ui/page.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { readStored, writeStored } from "../ui/stored.ts";
import { toastError } from "../ui/toast.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./new-session.module.css";
import { PlanFields } from "./plan-fields.tsx";
import { useEarlySession } from "./use-early-session.ts";
import { type Plan, usePlan } from "./use-plan.ts";

const DRAFT = "new-session-draft";

export function NewSessionPage() {
  const client = useClient();
  const { plan, error } = usePlan();
  const [prompt, setPrompt] = useState(() => readStored<string>(DRAFT) ?? "");
  const isSeveral = (plan?.runners.length ?? 0) > 1;
  const sessionFor = useEarlySession(plan && earlyParams(plan), userMessage(prompt.trim(), plan?.runners[0]));

  const [start, isStarting] = useAction(async (chosen: Plan) => {
    const { runners, machine, project, folder, level, remember } = chosen;
    const place = { project: project?.path, folder };
    const results = await Promise.allSettled(
      runners.map(async ({ provider, ...model }) => {
        // Creating a session tells the host no model, and the machine has to have that too.
        const wish = { ...place, machine, provider, model: model.model, level: level as PermissionLevel };
        const elsewhere = chosen.isElsewhere ? await client.request("x-hostler/place", wish) : null;
        const { session, chat } = await sessionFor(paramsOf(chosen, provider, elsewhere?.machine));
        if (prompt.trim()) await startTurn(client, chat, userMessage(prompt, model));
        return session;
      }),
    );
    for (const result of results) if (result.status === "rejected") toastError(result.reason);
    const started = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    if (!started[0]) return;
    remember();
    writeStored(DRAFT, undefined);
    navigate(started.length > 1 ? paths.compare(started) : paths.session(started[0]));
  });
  const canStart = plan?.isSettled && (!isSeveral || (plan.isRepository && prompt.trim() !== ""));

  return (
    <Page title="New session" column>
      <Form className={styles.form} onSubmit={() => plan && start(plan)}>
        <textarea
          autoFocus
          aria-label="Prompt"
          placeholder={isSeveral ? "What should each agent do?" : "What should the agent do?"}
          className={styles.prompt}
          value={prompt}
          readOnly={isStarting}
          onChange={({ target }) => {
            setPrompt(target.value);
            writeStored(DRAFT, target.value);
          }}
        />
        {error ? <ErrorState error={error} /> : plan ? <PlanFields plan={plan} /> : <Loading />}
        <div className={styles.submit}>
          <span>
            <kbd>{MODIFIER}</kbd> <kbd>Enter</kbd>
          </span>
          <Button type="submit" variant="primary" icon={ArrowRight} disabled={!canStart} pending={isStarting}>
            {isSeveral ? `Start ${plan?.runners.length} sessions` : "Start session"}
          </Button>
        </div>
      </Form>
    </Page>
  );
}

function paramsOf({ project, folder, level, worktree, branch }: Plan, provider: string, machine?: string) {
  const isolation = worktree ? "worktree" : "folder";
  return { provider, config: { project: project?.path, folder, permissionLevel: level, isolation, branch, machine } };
}

/** A worktree is made, and another machine chosen, only for a message, so their agents cannot start sooner. */
function earlyParams(plan: Plan) {
  const [runner, ...others] = plan.runners;
  const canStart = runner && others.length === 0 && plan.isSettled && !plan.worktree && !plan.isElsewhere;
  return canStart ? paramsOf(plan, runner.provider) : undefined;
}
