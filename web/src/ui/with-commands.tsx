import styles from "./command-line.module.css";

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
