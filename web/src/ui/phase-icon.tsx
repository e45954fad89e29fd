import { clsx } from "clsx";
import type { ChatPhase } from "hostler/client";
import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  CloudOff,
  Hourglass,
} from "lucide-react";
import type { ComponentType } from "react";
import styles from "./marks.module.css";
import { Spinner } from "./spinner.tsx";

export type Phase = ChatPhase | "idle" | "unreachable";

export const PHASE_LABELS: Record<Phase, string> = {
  idle: "Idle",
  running: "Working",
  waiting: "Waiting for others",
  needsPerson: "Needs you",
  queued: "Queued",
  completed: "Done",
  failed: "Failed",
  interrupted: "Interrupted",
  cancelled: "Stopped",
  unreachable: "Unreachable",
};

const LOOKS: Record<Phase, [icon: ComponentType, tone: string]> = {
  idle: [Circle, "neutral"],
  running: [Spinner, "accent"],
  waiting: [Hourglass, "accent"],
  needsPerson: [CircleAlert, "warning"],
  queued: [CircleDashed, "neutral"],
  completed: [CircleCheck, "success"],
  failed: [CircleX, "danger"],
  interrupted: [CirclePause, "warning"],
  cancelled: [CircleSlash, "neutral"],
  unreachable: [CloudOff, "neutral"],
};

export function PhaseIcon({ phase }: { phase: Phase }) {
  const [Icon, tone] = LOOKS[phase];
  return (
    <span
      role="img"
      aria-label={PHASE_LABELS[phase]}
      title={PHASE_LABELS[phase]}
      className={clsx(styles.phase, styles[tone])}
    >
      <Icon />
    </span>
  );
}
