import { machineOf, type SessionSummary } from "hostler/client";
import { CornerLeftUp, Folder, Server } from "lucide-react";
import { Link } from "wouter";
import { useAgentName } from "../host/channel.ts";
import { useSessionSummary } from "../host/sessions.ts";
import { paths } from "../paths.ts";
import { parentOf, titleOf } from "../sessions/facts.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import styles from "./session.module.css";

export function SessionFacts({ summary }: { summary: SessionSummary }) {
  const agent = useAgentName(summary.provider);
  const parent = useSessionSummary(parentOf(summary)?.session);
  const machine = machineOf(summary);
  return (
    <div className={styles.facts}>
      {parent && (
        <Link href={paths.session(parent.resource)} title="The session that started this one">
          <CornerLeftUp />
          <span className={styles.clipped}>{titleOf(parent)}</span>
        </Link>
      )}
      {summary.project && (
        <span title={machine && `It runs on ${machine.name}`}>
          {machine ? <Server /> : <Folder />}
          <span className={styles.clipped}>{summary.project.displayName}</span>
        </span>
      )}
      <span>
        <AgentMark provider={summary.provider} />
        {agent}
      </span>
    </div>
  );
}
