// A tool's text, which may be long, or be a reference to text that is too long to send unasked.
import type { ContentRef } from "hostler/client";
import { type ReactNode, useState } from "react";
import { useRequest } from "../../host/request.ts";
import { Code } from "../../markdown/code-block.tsx";
import { Button } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Loading } from "../../ui/states.tsx";
import styles from "./tools.module.css";

/** What a browser lays out without a pause. */
const STEP = 50_000;

export function Fetched({
  content,
  children,
}: {
  content: string | ContentRef;
  children: (text: string) => ReactNode;
}) {
  const isInline = typeof content === "string";
  const { data, error } = useRequest("resourceRead", isInline ? undefined : { uri: content.uri, encoding: "utf-8" });
  const text = isInline ? content : data?.data;
  if (error) return <p className={styles.problem}>{error.message}</p>;
  return text === undefined ? <Loading /> : children(text);
}

export function TextBox({ label, text, language = "" }: { label: string; text: string; language?: string }) {
  const [length, setLength] = useState(STEP);
  return (
    <figure className={styles.box} aria-label={label}>
      <div className={styles.bar}>
        {label}
        <CopyButton text={text} label={`Copy the ${label.toLowerCase()}`} />
      </div>
      <pre tabIndex={0}>
        <Code code={text.slice(0, length)} language={language} />
      </pre>
      {text.length > length && (
        <Button size="sm" variant="ghost" onClick={() => setLength(length * 2)}>
          Show more ({(text.length - length).toLocaleString()} characters left)
        </Button>
      )}
    </figure>
  );
}
