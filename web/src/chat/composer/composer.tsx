import { clsx } from "clsx";
import type { Message, PendingKind, PendingMessage } from "hostler/client";
import { ArrowUp, Check, CornerDownRight, ListEnd, Paperclip, Pencil, Square } from "lucide-react";
import { memo, type RefObject, useEffect, useRef } from "react";
import { useAgentName } from "../../host/channel.ts";
import { useDraftSharing } from "../../host/use-draft-sharing.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { MODIFIER } from "../../ui/keys.ts";
import { toastError } from "../../ui/toast.tsx";
import { useAction } from "../../ui/use-action.ts";
import { AttachmentList } from "../attachment-list.tsx";
import { useChat } from "../chat-context.ts";
import type { TranscriptHandle } from "../transcript/transcript.tsx";
import styles from "./composer.module.css";
import { cancelEdit, changeDraft, isBlank, useDraft } from "./draft.ts";
import { type DraftAttachment, forgetFiles, keepFile } from "./kept-files.ts";
import { MessageField } from "./message-field.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { useFileDrop } from "./use-file-drop.ts";
import { useStop } from "./use-stop.ts";
import { useSubmit } from "./use-submit.ts";

interface ComposerProps {
  provider: string;
  model?: Message["model"];
  queued?: PendingMessage[];
  isRunning: boolean;
  isBlocked: boolean;
  transcript: RefObject<TranscriptHandle | null>;
}

export const Composer = memo(function Composer({
  provider,
  model,
  queued,
  isRunning,
  isBlocked,
  transcript,
}: ComposerProps) {
  const { chat } = useChat();
  const agentName = useAgentName(provider);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const draft = useDraft(chat);
  const { editing } = draft;
  useDraftSharing(chat, editing ? "" : draft.text, draft.model);
  const [submitDraft, isSubmitting] = useSubmit(model);
  const stop = useStop(isRunning);

  const [attach, isAttaching] = useAction(async (files: File[]) => {
    for (const file of files) {
      const kept = await keepFile(file).catch(toastError);
      if (kept) changeDraft(chat, (old) => ({ ...old, attachments: [...old.attachments, kept] }));
    }
  });
  const detach = (attachment: DraftAttachment) => {
    changeDraft(chat, () => ({ ...draft, attachments: draft.attachments.filter((each) => each !== attachment) }));
    forgetFiles([attachment]);
  };
  const { isDragging } = useFileDrop(attach);

  const editedId = editing?.id;
  useEffect(() => {
    if (editedId !== undefined) field.current?.focus();
  }, [editedId]);

  const isWaiting = isAttaching || (isSubmitting && editing !== undefined);
  const canSteer = isRunning && !editing && !isBlank(draft);
  const submit = (kind: PendingKind) => {
    if (isBlank(draft) || isWaiting) return;
    submitDraft(draft, kind);
    if (editing?.kind !== "queued") transcript.current?.follow();
    field.current?.focus();
  };
  const isInQueue = editing?.kind === "queued" && queued?.some(({ id }) => id === editing.id);
  const [sendLabel, sendIcon] = isInQueue ? ["Save", Check] : canSteer ? ["Queue", ListEnd] : ["Send", ArrowUp];

  return (
    <div className={clsx(styles.composer, isDragging && styles.dropping)}>
      {editing && (
        <p className={styles.editing}>
          <Pencil />
          <span>
            {editing.kind === "turn"
              ? "Sending replaces this message and all after it. Files stay as they are."
              : isInQueue
                ? "Editing a queued message."
                : "That message has left the queue, so this will be a new one."}
          </span>
          <Button size="sm" variant="ghost" onClick={() => cancelEdit(chat)}>
            Cancel
          </Button>
        </p>
      )}
      <AttachmentList attachments={draft.attachments} onRemove={detach} />
      <MessageField
        ref={field}
        draft={draft}
        placeholder={isRunning ? "Queue a message, or steer this turn" : `Message ${agentName}`}
        readOnly={isSubmitting && editing !== undefined}
        onEnter={(withModifier) => submit(withModifier && canSteer ? "steering" : "queued")}
        isBlocked={isBlocked}
        onFiles={attach}
      />
      <div className={styles.bar}>
        <div className={styles.choices}>
          <IconButton size="sm" icon={Paperclip} label="Attach a file" onClick={() => picker.current?.click()} />
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          <ModelPicker
            provider={provider}
            value={draft.model ?? model}
            onChange={(choice) => changeDraft(chat, (old) => ({ ...old, model: choice }))}
          />
        </div>
        {canSteer && (
          <Button
            icon={CornerDownRight}
            title={`Add it to the running turn (${MODIFIER}+Enter)`}
            onClick={() => submit("steering")}
          >
            Steer
          </Button>
        )}
        {isRunning && (
          <IconButton
            variant="secondary"
            className={styles.stop}
            icon={Square}
            label="Stop"
            onClick={() => {
              stop();
              field.current?.focus();
            }}
          />
        )}
        <IconButton
          variant="primary"
          icon={sendIcon}
          label={sendLabel}
          disabled={isBlank(draft)}
          pending={isWaiting}
          onClick={() => submit("queued")}
        />
      </div>
    </div>
  );
});
