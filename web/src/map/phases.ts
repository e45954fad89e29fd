import type { ChatPhase, TaskChat, TaskInfo } from "hostler/client";

const UNFINISHED: ChatPhase[] = ["running", "waiting", "needsPerson", "queued"];

export const isUnfinished = ({ phase }: TaskChat): boolean => UNFINISHED.includes(phase);

/** The chat and all that it brought in. A parent comes before its children in `chats`. */
export function branchOf({ chats }: TaskInfo, top: TaskChat): TaskChat[] {
  const branch = [top];
  for (const member of chats) {
    if (member !== top && branch.some(({ chat }) => chat === member.parent)) branch.push(member);
  }
  return branch;
}
