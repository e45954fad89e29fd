import { type ChangesetFile, counted } from "hostler/client";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { DiffTable } from "../changes/diff/diff-table.tsx";
import { FileDiff } from "../changes/file-diff.tsx";
import { FileName } from "../changes/file-name.tsx";
import { factsOf } from "../changes/files.ts";
import type { Changeset } from "../changes/use-changeset.ts";
import { paths } from "../paths.ts";
import { ChangeSize } from "../ui/change-size.tsx";
import styles from "./compare.module.css";

const FILES_LISTED = 50;
const FILES_OPEN = 5;

export function ChangedFiles({ session, changeset }: { session: string; changeset: Changeset }) {
  const { state, error, files, total } = changeset;
  const summary =
    total.files > 0 ? `${counted(total.files, "file")} changed` : state ? "No changes" : "Comparing files…";
  return (
    <div className={styles.changes}>
      <div className={styles.heading}>
        <h3>{error ? error.message : summary}</h3>
        {total.files > 0 && (
          <>
            <ChangeSize changes={total} />
            <Link href={paths.session(session, { tab: "changes" })}>Review</Link>
          </>
        )}
      </div>
      <div className={styles.files}>
        {files.slice(0, FILES_LISTED).map((file, index) => (
          <FoldedFile key={file.id} file={file} startsOpen={index < FILES_OPEN} />
        ))}
        {total.files > FILES_LISTED && (
          <p className={styles.quiet}>Review shows the other {total.files - FILES_LISTED}.</p>
        )}
      </div>
    </div>
  );
}

function FoldedFile({ file, startsOpen }: { file: ChangesetFile; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        <FileName file={file} />
      </summary>
      {isOpen && <FileDiff file={file}>{(lines) => <DiffTable lines={lines} path={factsOf(file).path} />}</FileDiff>}
    </details>
  );
}
