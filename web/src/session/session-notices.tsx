import { isConfirmation, isQuestion, machineOf, type SessionState } from "hostler/client";
import { Archive, CircleAlert, CloudOff } from "lucide-react";
import { useConnection } from "../host/connection.ts";
import { useSessionSummary } from "../host/sessions.ts";
import { LimitForm } from "../needs/limit-form.tsx";
import { paths } from "../paths.ts";
import { setArchived } from "../sessions/archive.ts";
import { isArchived, limitOf, savedWorkOf } from "../sessions/facts.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import styles from "./session.module.css";

interface SessionNoticesProps {
  session: string;
  state: SessionState;
  /** Its own needs show in its transcript. */
  shownChat?: string;
}

/** What the person should know of the session, whichever view they have open. */
export function SessionNotices({ session, state, shownChat }: SessionNoticesProps) {
  const connection = useConnection();
  const machine = machineOf(useSessionSummary(session) ?? {});
  const limit = limitOf(state);
  const unseen = state.inputNeeded?.find(
    (need) => need.chat !== shownChat && (isQuestion(need) || isConfirmation(need)),
  );
  return (
    <>
      {machine && !machine.isReachable && (
        <div role="status" className={styles.notice}>
          <CloudOff className={styles.warning} />
          <p>{machine.name} is unreachable. This is how the session last stood.</p>
        </div>
      )}
      {limit && (
        <section aria-label="Limit reached" className={styles.limit}>
          <LimitForm limit={limit} />
        </section>
      )}
      {unseen && (
        <div className={styles.notice}>
          <CircleAlert className={styles.warning} />
          <p>{shownChat ? "Another chat of this session needs you." : "This session needs you."}</p>
          <ButtonLink
            size="sm"
            href={paths.session(session, { chat: unseen.chat === state.defaultChat ? undefined : unseen.chat })}
          >
            Show
          </ButtonLink>
        </div>
      )}
      {isArchived(state) && (
        <div className={styles.notice}>
          <Archive />
          <p>
            This session is archived. <WithCommands text={savedWorkOf(state) ?? ""} />
          </p>
          <Button size="sm" onClick={() => setArchived(connection, { ...state, resource: session }, false)}>
            Unarchive
          </Button>
        </div>
      )}
    </>
  );
}
