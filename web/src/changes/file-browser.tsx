// The list of files beside the diff of one. A phone shows one or the other.
import { ChangeOperation, type ChangesetFile } from "hostler/client";
import { ChevronDown, ChevronLeft, ChevronUp, Undo2 } from "lucide-react";
import { useDeferredValue, useEffect, useMemo, useState } from "react";
import type { ViewType } from "react-diff-view";
import { useClient } from "../host/connection.ts";
import { IconButton } from "../ui/button.tsx";
import { useIsPhone } from "../ui/media.ts";
import { useQuery } from "../ui/query.ts";
import { Loading } from "../ui/states.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./changes.module.css";
import { CommentedDiff } from "./comments/commented-diff.tsx";
import type { Comments } from "./comments/use-comments.ts";
import { FileDiff } from "./file-diff.tsx";
import { FileList } from "./file-list.tsx";
import { FileName } from "./file-name.tsx";
import { factsOf } from "./files.ts";
import type { PlannedOperation } from "./operation-dialog.tsx";
import { type Changeset, operationOf } from "./use-changeset.ts";

interface FileBrowserProps {
  changeset: Changeset;
  comments: Comments;
  layout: ViewType;
  onPlan: (planned: PlannedOperation) => void;
}

export function FileBrowser({ changeset, comments, layout, onPlan }: FileBrowserProps) {
  const { channel, files, total, isComplete, fetchMore } = changeset;
  const client = useClient();
  const isPhone = useIsPhone();
  const [query, changeQuery] = useQuery();
  const [filter, setFilter] = useState("");
  const wanted = useDeferredValue(filter.trim().toLowerCase());
  const shown = useMemo(
    () => files.filter((file) => factsOf(file).path.toLowerCase().includes(wanted)),
    [files, wanted],
  );

  const path = query.get("file");
  const named = files.find((file) => factsOf(file).path === path);
  const isSought = path !== null && !named && !isComplete;
  const selected = named ?? (isPhone || isSought ? undefined : shown[0]);
  useEffect(() => {
    if (wanted || isSought) fetchMore();
  }, [wanted, isSought, files, fetchMore]);

  // On a phone, Back leads from a file to the list.
  const select = (file?: ChangesetFile) =>
    changeQuery({ file: file && factsOf(file).path }, { replace: !isPhone || selected !== undefined });
  const [toggleReviewed] = useAction(({ id, reviewed }: ChangesetFile) =>
    client.dispatch(channel, { type: "changeset/filesReviewChanged", files: [id], reviewed: !reviewed }),
  );

  const place = selected ? shown.indexOf(selected) : -1;
  const discard = operationOf(changeset, ChangeOperation.discard);
  return (
    <div className={styles.browser}>
      <aside aria-label="Files" className={styles.sidebar} hidden={isPhone && selected !== undefined}>
        <input
          type="search"
          aria-label="Filter the files"
          placeholder="Filter files…"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        {shown.length > 0 ? (
          <FileList
            files={shown}
            selected={selected}
            comments={comments.byFile}
            onSelect={select}
            onToggleReviewed={toggleReviewed}
            onNearEnd={fetchMore}
          />
        ) : (
          <p className={styles.none}>{isComplete ? "No file matches." : "Searching…"}</p>
        )}
        <footer>
          {files.filter(({ reviewed }) => reviewed).length} of {total.files} reviewed
        </footer>
      </aside>
      {isSought && !isPhone && <Loading />}
      {selected && (
        <section aria-label={`Changes to ${factsOf(selected).path}`} className={styles.file}>
          <header>
            {isPhone && <IconButton icon={ChevronLeft} label="All files" onClick={() => select()} />}
            <h2>
              <FileName file={selected} />
            </h2>
            <div className={styles.actions}>
              <label className={styles.mark}>
                <input type="checkbox" checked={selected.reviewed === true} onChange={() => toggleReviewed(selected)} />
                Reviewed
              </label>
              {discard && (
                <IconButton
                  icon={Undo2}
                  label="Discard the changes to this file"
                  onClick={() =>
                    onPlan({ operation: discard, file: { id: selected.id, path: factsOf(selected).path } })
                  }
                />
              )}
              <IconButton
                icon={ChevronUp}
                label="Previous file"
                disabled={place <= 0}
                onClick={() => select(shown[place - 1])}
              />
              <IconButton
                icon={ChevronDown}
                label="Next file"
                disabled={!shown[place + 1]}
                onClick={() => select(shown[place + 1])}
              />
            </div>
          </header>
          <div key={selected.id} className={styles.diff}>
            <FileDiff file={selected}>
              {(lines) => <CommentedDiff file={selected} {...{ lines, layout, comments }} />}
            </FileDiff>
          </div>
        </section>
      )}
    </div>
  );
}
