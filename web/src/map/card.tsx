import type { TaskChat } from "hostler/client";
import { useAgentName, useModelName } from "../host/channel.ts";
import { titleOf } from "../sessions/facts.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { describeSpending } from "../ui/amounts.ts";
import { PHASE_LABELS, PhaseIcon } from "../ui/phase-icon.tsx";
import styles from "./tree.module.css";

export function Card({ member, isCompact }: { member: TaskChat; isCompact: boolean }) {
  const { agent, title, machine, phase, spending } = member;
  const [name, model = name] = [useAgentName(agent), useModelName(agent, member.model)];
  const runner = model.startsWith(name) ? model : `${name} · ${model}`;
  const where = machine?.isReachable === false ? `${machine.name} (unreachable)` : machine?.name;
  const who = where ? `${where} · ${runner}` : runner;
  return (
    <>
      <AgentMark provider={agent} />
      <strong className={styles.title} title={title}>
        {titleOf(member)}
      </strong>
      <span className={styles.icon}>
        <PhaseIcon phase={phase} />
      </span>
      <span className={styles.who} title={who}>
        {who}
      </span>
      <span aria-hidden className={styles.phase}>
        {phase === "waiting" ? "Waiting" : PHASE_LABELS[phase]}
      </span>
      <span className={styles.spending}>{describeSpending(spending, isCompact ? "" : undefined)}</span>
    </>
  );
}
