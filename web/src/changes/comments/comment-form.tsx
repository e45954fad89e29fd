import type { Annotation } from "hostler/client";
import { Button } from "../../ui/button.tsx";
import { Form } from "../../ui/form.tsx";
import { useStored } from "../../ui/stored.ts";
import { useAction } from "../../ui/use-action.ts";
import styles from "./comments.module.css";
import type { Comments } from "./use-comments.ts";

interface CommentFormProps {
  label: string;
  /** What is typed is kept under it, until it is saved or cancelled. */
  draftKey: string;
  comments: Comments;
  save: (text: string) => Promise<Annotation>;
  onClose: () => void;
}

export function CommentForm({ label, draftKey, comments, save, onClose }: CommentFormProps) {
  const [text, setText] = useStored(`comment.${draftKey}`, "");
  const close = () => {
    setText(undefined);
    onClose();
  };
  const [submit, isSaving] = useAction(async (sendsNow: boolean) => {
    const comment = await save(text.trim());
    close();
    if (sendsNow) await comments.send([comment]);
  });
  const isBlocked = isSaving || text.trim() === "";
  return (
    <Form className={styles.form} onSubmit={() => submit(false)}>
      <textarea
        ref={focus}
        rows={3}
        aria-label={label}
        placeholder={`${label}…`}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onClose()}
      />
      <div className={styles.actions}>
        <Button size="sm" variant="ghost" onClick={close}>
          Cancel
        </Button>
        <Button size="sm" disabled={isBlocked} onClick={() => submit(true)}>
          Send now
        </Button>
        <Button size="sm" variant="primary" type="submit" disabled={isBlocked}>
          Add to review
        </Button>
      </div>
    </Form>
  );
}

const focus = (field: HTMLTextAreaElement | null): void => field?.focus();
