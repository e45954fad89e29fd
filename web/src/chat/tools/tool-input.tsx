import { type ContentRef, Meta, type TextEdit, type ToolCall } from "hostler/client";
import { Fragment, type ReactNode } from "react";
import { Boundary } from "../../ui/boundary.tsx";
import { parseJson } from "../../ui/json.ts";
import { lazyView } from "../../ui/lazy-view.ts";
import { Fold } from "../fold.tsx";
import { Fetched, TextBox } from "./content.tsx";
import { revealed } from "./revealed.ts";
import styles from "./tools.module.css";

const TextDiff = lazyView(async () => (await import("../../changes/diff/inline-diffs.tsx")).TextDiff);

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
    <Fetched content={edits}>{(json) => <Edits id={call.toolCallId} edits={JSON.parse(json)} whole={whole} />}</Fetched>
  );
}

function Edits({ id, edits, whole }: { id: string; edits: TextEdit[]; whole: ReactNode }) {
  const shown = edits.filter(({ before, after }) => before !== after);
  const hasSeveralFiles = new Set(edits.map(({ path }) => path)).size > 1;
  return (
    <div className={styles.edits}>
      <Boundary>
        {shown.map((edit, index) => (
          <Fragment key={index}>
            {hasSeveralFiles && edit.path !== shown[index - 1]?.path && (
              <code className={styles.note}>{revealed(edit.path)}</code>
            )}
            <TextDiff path={edit.path} before={revealed(edit.before)} after={revealed(edit.after)} />
          </Fragment>
        ))}
      </Boundary>
      {/* No diff shows an option, such as to replace every match, or the deletion of a file. */}
      {shown.length < edits.length ? (
        whole
      ) : (
        <Fold id={`input:${id}`} summary="Full input">
          {whole}
        </Fold>
      )}
    </div>
  );
}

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
            <dt>{revealed(name)}</dt>
            <dd>{shown.length > SHORT_FIELD ? <TextBox label="Value" text={shown} /> : shown}</dd>
          </Fragment>
        );
      })}
    </dl>
  );
}
