// One agent's answer and changes.
import {
  activityOf,
  ChangeOperation,
  changesetUri,
  Meta,
  replyText,
  type SessionState,
  type Spending,
  Status,
  turnError,
  turnsOf,
} from "hostler/client";
import { GitMerge, MessageSquare } from "lucide-react";
import { useState } from "react";
import { OperationDialog } from "../changes/operation-dialog.tsx";
import { operationOf, useChangeset } from "../changes/use-changeset.ts";
import { useAgentName, useChannel, useModelName } from "../host/channel.ts";
import { useTask } from "../host/task.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { NeedForm } from "../needs/need-form.tsx";
import { paths } from "../paths.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { describeSpending } from "../ui/amounts.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { PHASE_LABELS, PhaseIcon } from "../ui/phase-icon.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { ChangedFiles } from "./changed-files.tsx";
import styles from "./compare.module.css";

export const RECENT_TURNS = { view: { turns: 10 } };

interface CandidateProps {
  session: string;
  /** What the host said of its merge, once it has been merged. */
  mergeResult?: string;
  onMerged: (message: string) => void;
}

export function Candidate(props: CandidateProps) {
  const { state, error } = useChannel("session", props.session);
  if (state?.defaultChat) return <Column {...props} state={state} chat={state.defaultChat} />;
  return (
    <div className={styles.column}>
      {error ? <ErrorState title="This session is gone" error={error} /> : <Loading />}
    </div>
  );
}

function Column({
  session,
  state,
  chat,
  mergeResult,
  onMerged,
}: CandidateProps & { state: SessionState; chat: string }) {
  const { task } = useTask(chat);
  const member = task?.chats.find((each) => each.chat === chat);
  const name = useAgentName(state.provider);
  const model = useModelName(state.provider, member?.model);
  const changeset = useChangeset(changesetUri(chat, { kind: "session" }));
  const merge = operationOf(changeset, ChangeOperation.merge);
  const [isMerging, setMerging] = useState(false);
  const phase = member?.phase ?? "idle";
  const spending = state._meta?.[Meta.spending] as Spending | undefined;

  return (
    <section
      aria-label={[name, model].filter(Boolean).join(", ")}
      className={styles.column}
      data-merged={!!mergeResult || undefined}
    >
      <header>
        <AgentMark provider={state.provider} />
        <h2>
          {name} <small>{model}</small>
        </h2>
        <PhaseIcon phase={phase} />
        <span aria-hidden>{PHASE_LABELS[phase]}</span>
      </header>
      <div className={styles.answer} role="group" aria-label="Answer" tabIndex={0}>
        {state.inputNeeded?.map((need) => (
          <NeedForm key={need.id} need={need} />
        ))}
        <Answer chat={chat} />
      </div>
      <ChangedFiles session={session} changeset={changeset} />
      <footer>
        {mergeResult ? <output>{mergeResult}</output> : <p>{spending && describeSpending(spending)}</p>}
        <ButtonLink href={paths.session(session)} icon={MessageSquare}>
          Open
        </ButtonLink>
        {merge && !mergeResult && (
          <Button
            variant="primary"
            icon={GitMerge}
            disabled={!task?.quiet || changeset.total.files === 0}
            onClick={() => setMerging(true)}
          >
            Merge
          </Button>
        )}
      </footer>
      {isMerging && merge && (
        <OperationDialog
          channel={changeset.channel}
          chat={chat}
          title={state.title}
          operation={merge}
          onDone={onMerged}
          onClose={() => setMerging(false)}
        />
      )}
    </section>
  );
}

/** By itself, so that a streamed word draws no diff again. */
function Answer({ chat }: { chat: string }) {
  const { state, error: failure } = useChannel("chat", chat, RECENT_TURNS);
  if (failure) return <ErrorState error={failure} />;
  if (!state) return <Loading />;
  const turn = turnsOf(state).at(-1);
  const text = turn && replyText(turn);
  const error = turn && "state" in turn && turnError(turn);
  return (
    <>
      {text && <Markdown text={text} />}
      {error && <p className={styles.error}>{error.message}</p>}
      {activityOf(state) === Status.inProgress && <p className={styles.quiet}>{state.activity ?? "Working…"}</p>}
      {!state.activeTurn && !text && !error && <p className={styles.quiet}>It has said nothing.</p>}
    </>
  );
}
