// A file's diff with its comments under their lines. A line's number is the button that comments on it.
import { type Annotation, type ChangesetFile, commentedLineOf } from "hostler/client";
import { type KeyboardEvent, type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import {
  type ChangeData,
  computeNewLineNumber,
  getChangeKey,
  isDelete,
  isNormal,
  type RenderGutter,
  type ViewType,
} from "react-diff-view";
import { placeAfterKey } from "../../ui/keys.ts";
import { DiffTable } from "../diff/diff-table.tsx";
import { factsOf } from "../files.ts";
import { anchorAt, findAnchor, hasChanged } from "./anchors.ts";
import { CommentForm } from "./comment-form.tsx";
import styles from "./comments.module.css";
import { Thread } from "./thread.tsx";
import type { Comments } from "./use-comments.ts";

interface CommentedDiffProps {
  file: ChangesetFile;
  lines: ChangeData[];
  layout: ViewType;
  comments: Comments;
}

export function CommentedDiff({ file, lines, layout, comments }: CommentedDiffProps) {
  const [openKey, setOpenKey] = useState<string>();
  const opener = useRef<HTMLElement>(undefined);
  const current = useMemo(() => lines.filter((line) => !isDelete(line)), [lines]);
  const firstChange = useMemo(() => lines.find((line) => !isNormal(line)), [lines]);
  const ofFile = comments.byFile.get(file.id);
  const threads = useMemo(() => ofFile?.map((comment) => placed(comment, current)) ?? [], [ofFile, current]);

  const widgets: Record<string, ReactNode[]> = {};
  const unplaced: ReactNode[] = [];
  for (const thread of threads) {
    const line = current[thread.place ?? -1];
    const under = line ? (widgets[getChangeKey(line)] ??= []) : unplaced;
    under.push(<Thread key={thread.comment.id} {...thread} comments={comments} />);
  }

  const open = openKey === undefined ? undefined : lines.find((line) => getChangeKey(line) === openKey);
  if (open) {
    const close = () => {
      setOpenKey(undefined);
      opener.current?.focus();
    };
    // A comment's place is in the file as it is now, so one on a removed line quotes it.
    const save = (text: string) => {
      const place = placeNow(lines, open);
      const on = place === undefined ? undefined : { place, line: anchorAt(current, place) };
      return comments.add(file.id, isDelete(open) ? `${quoteRemoved(open)}\n\n${text}` : text, on);
    };
    (widgets[getChangeKey(open)] ??= []).push(
      <div key="new" className={styles.thread}>
        <CommentForm label={labelOf(open)} draftKey={`${file.id} ${openKey}`} {...{ comments, save }} onClose={close} />
      </div>,
    );
  }

  const renderGutter = useCallback<RenderGutter>(
    ({ change, side, renderDefault }) =>
      side !== (isDelete(change) ? "old" : "new") ? (
        renderDefault()
      ) : (
        <button
          type="button"
          tabIndex={change === firstChange ? 0 : -1}
          aria-label={labelOf(change)}
          className={styles.number}
          onKeyDown={moveBetweenLines}
          onClick={({ currentTarget }) => {
            opener.current = currentTarget;
            setOpenKey(getChangeKey(change));
          }}
        >
          {renderDefault()}
        </button>
      ),
    [firstChange],
  );

  return (
    <>
      {unplaced}
      {lines.length > 0 && <DiffTable path={factsOf(file).path} {...{ lines, layout, widgets, renderGutter }} />}
    </>
  );
}

/** One from an agent or another client has only its line's number. */
function placed(comment: Annotation, current: ChangeData[]) {
  const [wasAt, line] = [comment.range?.start.line, commentedLineOf(comment)];
  if (wasAt === undefined || !line || current.length === 0) return { comment, place: wasAt };
  const place = findAnchor(current, line, wasAt);
  return { comment, place, formerLine: hasChanged(current, place, line) ? line.text : undefined };
}

const labelOf = (line: ChangeData): string =>
  isDelete(line) ? `Comment on removed line ${line.lineNumber}` : `Comment on line ${computeNewLineNumber(line)}`;

const quoteRemoved = ({ content }: ChangeData): string => `On the removed line:\n\n    ${content.trim() || "(blank)"}`;

/** That of the line itself, or of the nearest that is still there. */
function placeNow(lines: ChangeData[], line: ChangeData): number | undefined {
  const isThere = (each: ChangeData) => !isDelete(each);
  const nearest = lines.slice(lines.indexOf(line)).find(isThere) ?? lines.findLast(isThere);
  return nearest && computeNewLineNumber(nearest) - 1;
}

/** A diff is one stop for the Tab key, and the arrow keys go from line to line. */
function moveBetweenLines(event: KeyboardEvent<HTMLElement>): void {
  const buttons = [
    ...(event.currentTarget.closest("table")?.querySelectorAll<HTMLElement>(".diff-gutter > button") ?? []),
  ];
  const next = buttons[placeAfterKey(event.key, buttons.indexOf(event.currentTarget), buttons.length) ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
