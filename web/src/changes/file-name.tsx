import type { ChangesetFile, FileFacts } from "hostler/client";
import { ChangeSize } from "../ui/change-size.tsx";
import styles from "./file.module.css";
import { factsOf, sizeOf } from "./files.ts";

const STATUSES: Record<FileFacts["status"], string> = {
  added: "Added",
  modified: "Modified",
  deleted: "Deleted",
  renamed: "Renamed",
};

/** A file's status, name, folder and size of change, for a flex row. */
export function FileName({ file }: { file: ChangesetFile }) {
  const { path, status, kind } = factsOf(file);
  const slash = path.lastIndexOf("/");
  return (
    <>
      <span role="img" aria-label={STATUSES[status]} className={styles.status} data-status={status}>
        {STATUSES[status][0]}
      </span>
      <span className={styles.name} title={path}>
        <bdi>{path.slice(slash + 1)}</bdi> {slash > 0 && <small>{path.slice(0, slash)}</small>}
      </span>
      {kind ? <small className={styles.kind}>{kind}</small> : <ChangeSize changes={sizeOf([file])} />}
    </>
  );
}
