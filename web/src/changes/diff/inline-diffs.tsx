import { useMemo } from "react";
import { DiffTable } from "./diff-table.tsx";
import styles from "./diff.module.css";
import { compareTexts } from "./lines.ts";

/** A read-only diff of two fragments, whose place in their file is unknown. */
export function TextDiff({ before, after, path }: { before: string; after: string; path?: string }) {
  // A fragment may stop short of its line's end, which would count as a change to that line.
  const lines = useMemo(() => compareTexts(ended(before), ended(after)), [before, after]);
  return (
    <div className={styles.fragment}>
      <DiffTable lines={lines} path={path} hideNumbers />
    </div>
  );
}

const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
