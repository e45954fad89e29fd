import { useRequest } from "../host/request.ts";
import { WithCommands } from "../ui/with-commands.tsx";
import { CopyCommand } from "../ui/copy-command.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loading } from "../ui/states.tsx";
import type { SubjectDialogProps } from "./subject.ts";

export function OwnCliDialog({ subject, onClose }: SubjectDialogProps) {
  const { data, error } = useRequest("x-hostler/resumeCommand", { target: subject.resource });
  return (
    <Dialog title="Continue in the agent’s CLI" onClose={onClose}>
      {error ? (
        <p role="alert">
          <WithCommands text={error.message} />
        </p>
      ) : data ? (
        <>
          <p>Run this on the host’s machine:</p>
          <CopyCommand command={data.command} />
          <p>Leave the CLI before you write here again. The agent remembers those turns, but they do not show here.</p>
        </>
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}
