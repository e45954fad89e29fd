import type { TaskChat, TaskInfo } from "../protocol/extensions.ts";

export interface TaskNode {
  member: TaskChat;
  children: TaskNode[];
}

/** Each chat under the one that brought it in. One whose parent has been deleted is at the top. */
export function taskTree({ chats }: TaskInfo): TaskNode[] {
  const top: TaskNode[] = [];
  const joined = new Map<string | undefined, TaskNode>();
  for (const member of chats) {
    const node = { member, children: [] };
    (joined.get(member.parent)?.children ?? top).push(node);
    joined.set(member.chat, node);
  }
  return top;
}
