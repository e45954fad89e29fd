import styles from "./command-line.module.css";
import { CopyButton } from "./copy-button.tsx";

/** Something to type in a terminal. */
export function CopyCommand({ command }: { command: string }) {
  return (
    <div className={styles.command}>
      <code>{command}</code>
      <CopyButton text={command} label={`Copy ${command}`} />
    </div>
  );
}
