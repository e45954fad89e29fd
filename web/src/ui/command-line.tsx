import styles from "./command-line.module.css";
import { CopyButton } from "./copy-button.tsx";

/** Something to type in a terminal. */
export function CommandLine({ command }: { command: string }) {
  return (
    <div className={styles.command}>
      <code>{command}</code>
      <CopyButton text={command} label={`Copy ${command}`} />
    </div>
  );
}

/** The host's messages put commands between backticks. */
export function WithCommands({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((piece, index) =>
    index % 2 ? (
      <code key={index} className={styles.inline}>
        {piece}
      </code>
    ) : (
      piece
    ),
  );
}
