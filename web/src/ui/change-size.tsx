import type { Changes } from "hostler/client";
import styles from "./marks.module.css";

export function ChangeSize({ changes }: { changes: Pick<Changes, "additions" | "deletions"> }) {
  return (
    <span className={styles.changeSize}>
      <span className={styles.success}>+{changes.additions}</span>{" "}
      <span className={styles.danger}>−{changes.deletions}</span>
    </span>
  );
}
