import styles from "./signed-out.module.css";
import { CopyButton } from "../ui/copy-button.tsx";

/** Something to type in a terminal. */
export function CommandLine({ command }: { command: string }) {
  return (
    <div className={styles.command}>
      <code>{command}</code>
      <CopyButton text={command} label={`Copy ${command}`} />
    </div>
  );
}
