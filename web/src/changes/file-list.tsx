import type { ChangesetFile } from "hostler/client";
import { Check, MessageSquare } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { placeAfterKey } from "../ui/keys.ts";
import styles from "./changes.module.css";
import { FileName } from "./file-name.tsx";

const FETCH_AHEAD_ROWS = 200;

interface FileListProps {
  files: ChangesetFile[];
  selected?: ChangesetFile;
  /** By file id. */
  comments: ReadonlyMap<string, unknown[]>;
  onSelect: (file: ChangesetFile) => void;
  onToggleReviewed: (file: ChangesetFile) => void;
  onNearEnd: () => void;
}

/** Only the rows in view exist, so the list keeps the focus and names its active row. */
export function FileList({ files, selected, comments, onSelect, onToggleReviewed, onNearEnd }: FileListProps) {
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const place = selected ? files.indexOf(selected) : -1;
  useEffect(() => {
    if (place >= 0) list.current?.scrollToIndex(place, { align: "nearest" });
  }, [place]);

  function onKeyDown(event: KeyboardEvent) {
    const next = files[placeAfterKey(event.key, place, files.length) ?? -1];
    if (next) onSelect(next);
    else if (event.key === " " && selected) onToggleReviewed(selected);
    else return;
    event.preventDefault();
  }

  return (
    <div
      role="listbox"
      tabIndex={0}
      aria-label="Changed files"
      aria-activedescendant={place < 0 ? undefined : `${id}-${place}`}
      className={styles.files}
      onKeyDown={onKeyDown}
    >
      <Virtualizer
        ref={list}
        data={files}
        keepMounted={place < 0 ? undefined : [place]}
        onScroll={(offset) =>
          (list.current?.findItemIndex(offset) ?? 0) > files.length - FETCH_AHEAD_ROWS && onNearEnd()
        }
      >
        {(file, index) => (
          <div
            key={file.id}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === place}
            aria-posinset={index + 1}
            aria-setsize={files.length}
            className={styles.row}
            onClick={() => onSelect(file)}
          >
            <FileName file={file} />
            {comments.has(file.id) && <MessageSquare role="img" aria-label="Has comments" />}
            {file.reviewed && <Check role="img" aria-label="Reviewed" className={styles.reviewed} />}
          </div>
        )}
      </Virtualizer>
    </div>
  );
}
