import { counted, type TaskChat, type TaskInfo } from "hostler/client";
import { useClient } from "../host/connection.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { branchOf } from "./phases.ts";

/** Without `branch`, it stops the whole task. */
export function StopDialog({ task, branch, onClose }: { task: TaskInfo; branch?: TaskChat; onClose: () => void }) {
  const client = useClient();
  const stop = () => client.request("x-hostler/stopTask", { target: task.id, branch: branch?.chat });
  const below = branch ? branchOf(task, branch).length - 1 : 0;
  return (
    <ConfirmDialog
      title={branch ? "Stop this branch?" : "Stop the whole task?"}
      action="Stop"
      danger
      onConfirm={stop}
      onClose={onClose}
    >
      {branch ? (
        <p>
          This stops <strong>{branch.title}</strong>
          {below > 0 && ` and the ${counted(below, "chat")} below it`}. Whoever gave it the work is told, and the rest
          of the task goes on.
        </p>
      ) : (
        <p>This cancels the task's running turns and drops its queued messages.</p>
      )}
      <p>Chats and changed files are kept.</p>
    </ConfirmDialog>
  );
}
