// What changed in one file, whatever kind of file it is.
import type { ChangesetFile, ContentRef } from "hostler/client";
import { type ReactNode, useMemo, useState } from "react";
import type { ChangeData } from "react-diff-view";
import { useRequest } from "../host/request.ts";
import { Button } from "../ui/button.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { compareTexts } from "./diff/lines.ts";
import styles from "./file.module.css";
import { factsOf } from "./files.ts";

const LOADED_UNASKED_BYTES = 1024 * 1024;
/** The host sends no more in one piece. */
const MAX_BYTES = 20 * 1024 * 1024;
const IMAGE = /\.(png|jpe?g|gif|webp|avif)$/i;
const EXECUTABLE = "100755";

interface FileDiffProps {
  file: ChangesetFile;
  /** Draws the lines. It is given none for a file that has no text to show. */
  children: (lines: ChangeData[]) => ReactNode;
}

const NO_LINES: ChangeData[] = [];

export function FileDiff({ file, children }: FileDiffProps) {
  const { path, oldPath, kind, oldMode, mode } = factsOf(file);
  const [before, after] = [file.edit.before?.content, file.edit.after?.content];
  const [isAsked, setAsked] = useState(false);
  const bytes = Math.max(before?.sizeHint ?? 0, after?.sizeHint ?? 0);
  const sizes = [before, after].flatMap((side) => (side ? formatBytes(side.sizeHint ?? 0) : [])).join(" → ");

  function body() {
    if (kind === "filtered") return <Note>This file needs a git filter, which runs only in a trusted project.</Note>;
    if (kind === "large" || bytes > MAX_BYTES) return <Note>This file is too large to show ({sizes}).</Note>;
    if (kind === "binary" && !IMAGE.test(path)) return <Note>This is a binary file ({sizes}).</Note>;
    if (bytes > LOADED_UNASKED_BYTES && !isAsked) {
      return (
        <Note>
          This is a large file ({sizes}).
          <Button size="sm" onClick={() => setAsked(true)}>
            Show it anyway
          </Button>
        </Note>
      );
    }
    if (kind !== "binary") return undefined;
    return (
      <div className={styles.images}>
        {before && <Picture label="Before" content={before} />}
        {after && <Picture label="After" content={after} />}
      </div>
    );
  }

  const instead = body();
  return (
    <>
      {oldPath && (
        <Note>
          Renamed from <code>{oldPath}</code>
        </Note>
      )}
      {mode && <Note>{mode === EXECUTABLE ? "Made executable." : `Its mode changed from ${oldMode} to ${mode}.`}</Note>}
      {instead}
      {instead ? children(NO_LINES) : <TextVersions {...{ before, after, children }} />}
    </>
  );
}

function TextVersions({
  before,
  after,
  children,
}: { before?: ContentRef; after?: ContentRef } & Pick<FileDiffProps, "children">) {
  const [old, current] = [useText(before), useText(after)];
  const lines = useMemo(
    () => (old.text === undefined || current.text === undefined ? undefined : compareTexts(old.text, current.text)),
    [old.text, current.text],
  );
  const failed = [old, current].find(({ error }) => error);
  if (failed) return <ErrorState title="This file could not be read" error={failed.error} onRetry={failed.reload} />;
  if (!lines) return <Loading />;
  const invisible = old.text && current.text && invisibleChange(old.text, current.text);
  return (
    <>
      {lines.length === 0 && <Note>This file is empty.</Note>}
      {invisible && <Note>{invisible}</Note>}
      {children(lines)}
    </>
  );
}

/** The last version stays while the next loads, so a file that is being edited does not flicker. */
function useText(content: ContentRef | undefined) {
  const { latest, error, reload } = useRequest("resourceRead", content && { uri: content.uri, encoding: "base64" });
  const data = content ? latest?.data : "";
  const text = useMemo(() => data && decode(data), [data]);
  return { text, error, reload };
}

const decode = (base64: string): string =>
  new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));

function invisibleChange(before: string, after: string): string | undefined {
  const became = (holds: (text: string) => boolean, yes: string, no: string) =>
    holds(before) === holds(after) ? undefined : holds(after) ? yes : no;
  return (
    became((text) => text.includes("\r\n"), "It now has CRLF line endings.", "It no longer has CRLF line endings.") ??
    became(
      (text) => text.startsWith("\uFEFF"),
      "It now starts with a byte order mark.",
      "It has lost its byte order mark.",
    ) ??
    became((text) => text.endsWith("\n"), "It now ends with a newline.", "It no longer ends with a newline.")
  );
}

function Picture({ label, content }: { label: string; content: ContentRef }) {
  const { data, error } = useRequest("resourceRead", { uri: content.uri, encoding: "base64" });
  return (
    <figure>
      <figcaption>{label}</figcaption>
      {/* A browser tells the formats apart by their first bytes. */}
      {data ? <img alt={label} src={`data:image/png;base64,${data.data}`} /> : error?.message}
    </figure>
  );
}

const Note = ({ children }: { children: ReactNode }) => <p className={styles.note}>{children}</p>;

function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 * 1024 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}
