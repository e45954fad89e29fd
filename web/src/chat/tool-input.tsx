import { type ContentRef, Meta, type TextEdit, type ToolCall } from "hostler/client";
import { Fragment, lazy, Suspense } from "react";
import { Loading } from "../ui/states.tsx";
import { Fold } from "./fold.tsx";
import { Fetched, parseJson, TextBox } from "./tools/content.tsx";
import styles from "./tools/tools.module.css";

const TextDiff = lazy(async () => ({ default: (await import("../changes/diff/inline-diffs.tsx")).TextDiff }));

const SHORT_FIELD = 2000;

export const isCommand = ({ _meta }: ToolCall): boolean => _meta?.toolKind === "terminal";
export const editsOf = ({ _meta }: ToolCall) => _meta?.[Meta.edits] as string | ContentRef | undefined;

/** What a call will do, as a person needs it to decide: a command, a diff or named fields. */
export function ToolInput({ call }: { call: ToolCall }) {
  const input = call.status === "streaming" ? call.partialInput : call.toolInput;
  const edits = editsOf(call);
  if (!input) return null;
  const whole = (
    <Fetched content={input}>
      {(text) =>
        isCommand(call) ? <TextBox label="Command" text={revealed(text)} language="sh" /> : <Fields text={text} />
      }
    </Fetched>
  );
  if (!edits) return whole;
  return (
    <div className={styles.edits}>
      <Fetched content={edits}>{(json) => <Edits edits={JSON.parse(json)} />}</Fetched>
      {/* A diff leaves out options, such as to replace every match. */}
      <Fold id={`input:${call.toolCallId}`} summary="Full input">
        {whole}
      </Fold>
    </div>
  );
}

const Edits = ({ edits }: { edits: TextEdit[] }) => (
  <Suspense fallback={<Loading />}>
    {edits.map((edit, index) => (
      <TextDiff key={index} {...edit} />
    ))}
  </Suspense>
);

function Fields({ text }: { text: string }) {
  const input = parseJson(text);
  if (typeof input !== "object" || input === null) return <TextBox label="Input" text={revealed(text)} />;
  const fields = Object.entries(input);
  if (fields.length === 0) return null;
  return (
    <dl className={styles.fields}>
      {fields.map(([name, value]) => {
        const shown = revealed(typeof value === "string" ? value : JSON.stringify(value, null, 2));
        return (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{shown.length > SHORT_FIELD ? <TextBox label="Value" text={shown} /> : shown}</dd>
          </Fragment>
        );
      })}
    </dl>
  );
}

/** Spells out the characters that could hide or reorder a part of what is being allowed. */
const revealed = (text: string): string =>
  text.replaceAll(/(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`);
