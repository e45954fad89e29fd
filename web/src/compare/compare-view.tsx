import { turnsOf } from "hostler/client";
import { Columns3 } from "lucide-react";
import { useState } from "react";
import { useChannel } from "../host/channel.ts";
import { EmptyState } from "../ui/states.tsx";
import { Candidate, RECENT_TURNS } from "./candidate.tsx";
import styles from "./compare.module.css";

/** Sessions that were given the same prompt, side by side. */
export function CompareView({ sessions }: { sessions: string[] }) {
  const [merged, setMerged] = useState<{ session: string; message: string }>();
  if (sessions.length === 0) {
    return (
      <EmptyState icon={Columns3} title="Nothing to compare">
        Pick several agents for a new session, and their work will stand side by side here.
      </EmptyState>
    );
  }
  return (
    <div className={styles.view}>
      <Prompt session={sessions[0]} />
      <div className={styles.columns}>
        {sessions.map((session) => (
          <Candidate
            key={session}
            session={session}
            mergeResult={merged?.session === session ? merged.message : undefined}
            onMerged={(message) => setMerged({ session, message })}
          />
        ))}
      </div>
    </div>
  );
}

function Prompt({ session }: { session: string | undefined }) {
  const { state } = useChannel("chat", useChannel("session", session).state?.defaultChat, RECENT_TURNS);
  // In a longer chat, the first turn that is loaded is not the prompt.
  const text = state && !state.turnsNextCursor && turnsOf(state)[0]?.message.text;
  return text ? (
    <p className={styles.prompt} title={text}>
      <span>Prompt</span> {text}
    </p>
  ) : null;
}
