import { oneLine } from "../client/harmless.ts";
import {
  type ChatPhase,
  counted,
  formatCost,
  formatTokens,
  isOver,
  type TaskChat,
  type TaskInfo,
  type TaskNode,
  taskTree,
} from "../client/index.ts";
import { shortId } from "../protocol/identity.ts";
import { alignColumns, type Style } from "./output.ts";

export interface Line {
  text: string;
  style?: Style;
}

const PHASES: Record<ChatPhase, { label: string; style?: Style }> = {
  running: { label: "running", style: "cyan" },
  waiting: { label: "waiting" },
  needsPerson: { label: "needs you", style: "yellow" },
  queued: { label: "queued", style: "dim" },
  completed: { label: "completed" },
  failed: { label: "failed", style: "red" },
  interrupted: { label: "interrupted", style: "red" },
  cancelled: { label: "cancelled", style: "dim" },
};

/** A row for each chat under the one that brought it in, then the totals. */
export function drawTree(task: TaskInfo): Line[] {
  const rows = arrange(taskTree(task));
  const [header = "", ...lines] = alignColumns([
    ["CHAT", "SESSION", "AGENT", "STATE", "TOKENS", "COST", "TITLE"],
    ...rows.map(({ branch, member: { chat, session, agent, machine, phase, spending, title } }) => [
      branch + oneLine(shortId(chat)),
      oneLine(shortId(session)),
      oneLine(machine ? `${agent} on ${machine.name}` : agent),
      PHASES[phase].label + (machine?.isReachable === false ? ", unreachable" : ""),
      formatTokens(spending),
      formatCost(spending),
      oneLine(title),
    ]),
  ]);
  const state = task.state === "active" && isOver(task) ? "quiet" : task.state;
  const totals = [
    counted(task.chats.length, "chat"),
    `${task.used.messages} of ${task.limits.messages} messages`,
    `${formatTokens(task.spending)} tokens`,
    `cost ${formatCost(task.spending)}`,
  ];
  return [
    { text: header, style: "bold" },
    ...rows.map(({ member }, index) => ({ text: lines[index] ?? "", style: PHASES[member.phase].style })),
    { text: `Task ${state}: ${totals.join(", ")}` },
    ...(task.limitReached ? [{ text: oneLine(task.limitReached.message), style: "yellow" as const }] : []),
  ];
}

/** `stem` is absent at the top. */
function arrange(nodes: TaskNode[], stem?: string): { branch: string; member: TaskChat }[] {
  return nodes.flatMap(({ member, children }, index) => {
    const [twig, rest] = stem === undefined ? ["", ""] : index === nodes.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    return [{ branch: (stem ?? "") + twig, member }, ...arrange(children, (stem ?? "") + rest)];
  });
}
