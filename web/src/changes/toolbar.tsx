import { ChangeOperation, counted } from "hostler/client";
import { Columns2, GitCommitHorizontal, GitMerge, History, RefreshCw, Rows2, Send } from "lucide-react";
import type { ReactNode } from "react";
import type { ViewType } from "react-diff-view";
import { Button, IconButton } from "../ui/button.tsx";
import { ChangeSize } from "../ui/change-size.tsx";
import { useIsPhone } from "../ui/media.ts";
import { Menu } from "../ui/menu.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { toast } from "../ui/toast.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./changes.module.css";
import type { Comments } from "./comments/use-comments.ts";
import { type PlannedOperation, sentenceCase } from "./operation-dialog.tsx";
import { type Changeset, operationOf } from "./use-changeset.ts";

const LAYOUTS = [
  { value: "unified", label: "Unified", icon: Rows2 },
  { value: "split", label: "Split", icon: Columns2 },
] as const;

interface ToolbarProps {
  changeset: Changeset;
  comments: Comments;
  layout: ViewType;
  onLayout: (layout: ViewType) => void;
  onPlan: (planned: PlannedOperation) => void;
  children: ReactNode;
}

export function Toolbar({ changeset, comments, layout, onLayout, onPlan, children }: ToolbarProps) {
  const { total, state } = changeset;
  const isPhone = useIsPhone();
  const [commit, merge] = [ChangeOperation.commit, ChangeOperation.merge].map((id) => operationOf(changeset, id));
  const restores = [ChangeOperation.restoreBefore, ChangeOperation.restoreAfter].flatMap(
    (id) => operationOf(changeset, id) ?? [],
  );
  const unsent = counted(comments.unsent.length, "comment");
  const [send, isSending] = useAction(async () => {
    await comments.send(comments.unsent);
    toast(`Sent ${unsent} to the agent.`);
  });

  return (
    <div className={styles.toolbar}>
      <div className={styles.summary}>
        {children}
        {total.files > 0 && (
          <p>
            {counted(total.files, "file")} <ChangeSize changes={total} />
          </p>
        )}
        <IconButton
          icon={RefreshCw}
          label="Look again"
          pending={state?.status === "recomputing"}
          onClick={() => changeset.refresh()}
        />
      </div>
      <div className={styles.actions}>
        {comments.unsent.length > 0 && (
          <Button icon={Send} pending={isSending} onClick={() => send()}>
            Send {unsent}
          </Button>
        )}
        {!isPhone && total.files > 0 && (
          <Segmented label="Layout" value={layout} onChange={onLayout} options={LAYOUTS} />
        )}
        {restores.length > 0 && (
          <Menu
            label="Put the files back"
            text="Restore"
            icon={History}
            variant="secondary"
            items={restores.map((operation) => ({
              label: sentenceCase(operation.label),
              onSelect: () => onPlan({ operation }),
            }))}
          />
        )}
        {commit && total.files > 0 && (
          <Button
            icon={GitCommitHorizontal}
            variant={merge ? "secondary" : "primary"}
            onClick={() => onPlan({ operation: commit })}
          >
            Commit
          </Button>
        )}
        {merge && total.files > 0 && (
          <Button icon={GitMerge} variant="primary" onClick={() => onPlan({ operation: merge })}>
            Merge
          </Button>
        )}
      </div>
    </div>
  );
}
