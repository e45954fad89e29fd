// Committing, merging, discarding and restoring, with what goes wrong shown in place.
import {
  ChangeOperation,
  type ChangesetOperation,
  COMMIT_MESSAGE_KEY,
  ErrorCode,
  messageOf,
  plainText,
  ProtocolError,
  queueMessage,
  userMessage,
} from "hostler/client";
import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { toast } from "../ui/toast.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./changes.module.css";

export interface PlannedOperation {
  operation: ChangesetOperation;
  /** For one that acts on a single file. */
  file?: { id: string; path: string };
}

interface OperationDialogProps extends PlannedOperation {
  channel: string;
  /** The chat whose work it is, and its title. */
  chat: string;
  title: string;
  onDone?: (message: string) => void;
  onClose: () => void;
}

const MAKES_COMMIT: string[] = [ChangeOperation.commit, ChangeOperation.merge];
const FILES_NAMED = 50;

export function OperationDialog({
  channel,
  chat,
  title,
  operation,
  file,
  onDone = toast,
  onClose,
}: OperationDialogProps) {
  const client = useClient();
  const [message, setMessage] = useState("");
  const [failure, setFailure] = useState<unknown>();
  const makesCommit = MAKES_COMMIT.includes(operation.id);
  const conflicts = conflictingFiles(failure);

  const [run, isRunning] = useAction(async () => {
    setFailure(undefined);
    try {
      const result = await client.request("invokeChangesetOperation", {
        channel,
        operationId: operation.id,
        target: file && { kind: "resource", resource: file.id },
        _meta: { [COMMIT_MESSAGE_KEY]: message.trim() || undefined },
      });
      onClose();
      onDone(result.message);
    } catch (error) {
      setFailure(error);
    }
  });
  const [askAgent, isAsking] = useAction(async () => {
    await queueMessage(client, chat, userMessage(resolvePrompt(messageOf(failure))));
    onClose();
    toast("The agent has been asked to settle the conflict. Merge again when it has.");
  });

  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant={makesCommit ? "primary" : "danger"} pending={isRunning}>
        {operation.label.split(" ")[0]}
      </Button>
    </>
  );
  return (
    <Dialog title={sentenceCase(operation.label)} onClose={onClose} onSubmit={run} actions={actions}>
      {file && <code>{file.path}</code>}
      {operation.confirmation && <p>{plainText(operation.confirmation)}</p>}
      {makesCommit && (
        <Field label="Commit message">
          <textarea rows={3} value={message} placeholder={title} onChange={(event) => setMessage(event.target.value)} />
        </Field>
      )}
      {failure !== undefined && (
        <div role="alert" className={styles.failure}>
          <strong>{conflicts.length > 0 ? "There is a conflict" : "That did not work"}</strong>
          <p>{messageOf(failure)}</p>
          {conflicts.length > 0 && (
            <>
              <ul>
                {conflicts.slice(0, FILES_NAMED).map((name) => (
                  <li key={name}>
                    <code>{name}</code>
                  </li>
                ))}
              </ul>
              <Button pending={isAsking} onClick={() => askAgent()}>
                Ask the agent to settle it
              </Button>
            </>
          )}
        </div>
      )}
    </Dialog>
  );
}

/** The host labels operations in VS Code's title case. */
export const sentenceCase = (label: string): string => label.slice(0, 1) + label.slice(1).toLowerCase();

function conflictingFiles(error: unknown): string[] {
  if (!(error instanceof ProtocolError) || error.code !== ErrorCode.conflict) return [];
  return (error.data as { files?: string[] } | undefined)?.files ?? [];
}

const resolvePrompt = (refusal: string): string =>
  `I could not merge your worktree: ${refusal}\n\nCommit your work, merge the base branch into it, and settle the conflicts.`;
