import { counted } from "hostler/client";
import { titleOf } from "../sessions/facts.ts";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Note, Problem } from "../ui/section.tsx";
import styles from "./import.module.css";
import type { Outcome, Progress } from "./importing.ts";

export function ImportReport({ total, outcomes, current, stop }: Progress) {
  const troubled = outcomes.filter((outcome) => "error" in outcome || outcome.problems.length > 0);
  return (
    <section aria-label="Progress" className={styles.report}>
      <header>
        <output>{current ? `Importing ${outcomes.length + 1} of ${total}` : summary(outcomes, total)}</output>
        {current ? (
          <Button size="sm" onClick={stop}>
            Stop
          </Button>
        ) : (
          <ButtonLink size="sm" href="/">
            See the sessions
          </ButtonLink>
        )}
      </header>
      {current && <progress aria-label="Conversations imported" max={total} value={outcomes.length} />}
      {troubled.length > 0 && (
        <ul aria-label="Problems" tabIndex={0}>
          {troubled.map((outcome) => (
            <li key={outcome.item.file}>
              <strong>{titleOf(outcome.item)}</strong>
              {"error" in outcome ? (
                <Problem>{outcome.error}</Problem>
              ) : (
                <>
                  <p>{outcome.problems.join(" ")}</p>
                  <Note>{outcome.item.file}</Note>
                </>
              )}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function summary(outcomes: Outcome[], total: number): string {
  const added = outcomes.flatMap((outcome) => ("error" in outcome ? [] : outcome.addedTurns));
  const turns = added.reduce((sum, count) => sum + count, 0);
  const share = added.length < total ? `${added.length} of ` : "";
  return `Imported ${share}${counted(total, "conversation")}, with ${counted(turns, "new turn")}.`;
}
