import { clsx } from "clsx";
import { counted } from "hostler/client";
import { ChevronsDown, UnfoldVertical } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import {
  type ChangeData,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type RenderGutter,
  type ViewType,
} from "react-diff-view";
import styles from "./diff.module.css";
import { arrange, type Gap, paired } from "./lines.ts";
import { renderToken, useColours } from "./use-colours.tsx";

const LINES_AT_A_TIME = 500;

interface DiffTableProps {
  lines: ChangeData[];
  /** It picks the language. */
  path?: string;
  layout?: ViewType;
  hideNumbers?: boolean;
  /** What goes under a line, by its `getChangeKey`. Such a line is shown even if it is far from any change. */
  widgets?: Record<string, ReactNode>;
  renderGutter?: RenderGutter;
}

export function DiffTable({ lines, path, layout = "unified", hideNumbers, widgets, renderGutter }: DiffTableProps) {
  const [opened, setOpened] = useState<Gap[]>([]);
  const [maxLines, setMaxLines] = useState(LINES_AT_A_TIME);
  const pinnedKeys = Object.keys(widgets ?? {}).join();

  const { stretches, hidden, hunks } = useMemo(() => {
    const pinned = new Set(pinnedKeys.split(","));
    const isPinned = (line: ChangeData, place: number) =>
      pinned.has(getChangeKey(line)) || opened.some(({ from, to }) => from <= place && place < to);
    const arranged = arrange(lines, isPinned, maxLines);
    return { ...arranged, hunks: arranged.stretches.flatMap((stretch) => ("hunk" in stretch ? [stretch.hunk] : [])) };
  }, [lines, pinnedKeys, opened, maxLines]);
  const tokens = useColours(lines, hunks, path);

  const open = ({ from, to }: Gap) => {
    setOpened([...opened, { from, to: Math.min(to, from + LINES_AT_A_TIME) }]);
    setMaxLines(maxLines + Math.min(to - from, LINES_AT_A_TIME));
  };
  const isOneSided = lines.every(({ type }) => type !== "normal" && type === lines[0]?.type);
  const isSplit = layout === "split" && !isOneSided;
  const rows = stretches.map((stretch, place) =>
    "hunk" in stretch ? (
      <Hunk key={place} hunk={isSplit ? paired(stretch.hunk) : stretch.hunk} />
    ) : (
      <Decoration key={place}>
        <button type="button" className={styles.more} onClick={() => open(stretch.gap)}>
          <UnfoldVertical />
          {counted(stretch.gap.to - stretch.gap.from, "unchanged line")}
        </button>
      </Decoration>
    ),
  );

  return (
    <div className={clsx(styles.table, isSplit && styles.split)}>
      <Diff
        diffType="modify"
        viewType={isSplit ? "split" : "unified"}
        gutterType={hideNumbers ? "none" : "default"}
        optimizeSelection
        {...{ hunks, tokens, widgets, renderGutter, renderToken }}
      >
        {() => rows}
      </Diff>
      {hidden > 0 && (
        <button type="button" className={styles.more} onClick={() => setMaxLines(maxLines * 2)}>
          <ChevronsDown />
          Show more ({counted(hidden, "line")} left)
        </button>
      )}
    </div>
  );
}
