import { clsx } from "clsx";
import { activityOf, type ChatState, Status } from "hostler/client";
import { ArrowDown } from "lucide-react";
import {
  type MouseEvent,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { Link } from "wouter";
import { paths } from "../../paths.ts";
import { Button } from "../../ui/button.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { useChat } from "../chat-context.ts";
import { Unfolded } from "../fold.tsx";
import { MessageRow } from "./message-row.tsx";
import { PartRow } from "./part-row.tsx";
import { awaitsPerson, HEAD_PX, isFinished, type Row, rowsOf } from "./rows.ts";
import styles from "./transcript.module.css";
import { Progress, TurnEnd } from "./turn-end.tsx";
import { useFollowing } from "./use-following.ts";
import { useKeptPlace } from "./use-kept-place.ts";
import { useLinkedTurn } from "./use-linked-turn.ts";
import { usePaging } from "./use-paging.ts";

export interface TranscriptHandle {
  follow(): void;
}

/** For rows not yet measured. An estimate that the list revised would move them all at once. */
const ROW_PX = 56;

export function Transcript({ state, ref }: { state: ChatState; ref: Ref<TranscriptHandle> }) {
  const { turns, activeTurn, turnsNextCursor, origin } = state;
  const { session } = useChat();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [unfolded] = useState(() => new Set<string>());
  const { isAway, follow, release } = useFollowing(scroller);
  useImperativeHandle(ref, () => ({ follow }), [follow]);

  const finishedRows = useMemo(() => turns.flatMap(rowsOf), [turns]);
  const activeRows = activeTurn ? rowsOf(activeTurn) : [];
  const rows = finishedRows.concat(activeRows);
  const startMoved = useHasChanged(rows[0]?.key);
  // What a person has typed into a form must not scroll out of existence.
  const forms = activeRows.flatMap((row, index) =>
    row.kind === "part" && awaitsPerson(row.part) ? finishedRows.length + index : [],
  );

  const { linked, isSeeking } = useLinkedTurn();
  const showTurn = useEffectEvent((turnId: string) => {
    const index = rows.findIndex(({ key }) => key === turnId);
    if (index < 0) return;
    release();
    list.current?.scrollToIndex(index, { align: "start" });
  });
  useEffect(() => {
    if (linked !== undefined) showTurn(linked);
  }, [linked]);

  const isReturning = useKeptPlace({ list, rows, isAway, release });
  const { pageBack, isPaging, onScroll, onScrollEnd } = usePaging(scroller, isAway);
  // What the reader unfolds should stay where it is.
  const onClick = ({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest("[aria-expanded=false]")) release();
  };
  const needsPerson = activityOf(state) === Status.inputNeeded;

  return (
    <div className={styles.frame}>
      <div
        ref={scroller}
        className={styles.scroller}
        role="log"
        aria-live="off"
        aria-label="Transcript"
        tabIndex={0}
        onClickCapture={onClick}
      >
        <div className={styles.head} style={{ height: HEAD_PX }}>
          {turnsNextCursor ? (
            <Button size="sm" variant="ghost" pending={isPaging} onClick={() => pageBack()}>
              Load earlier turns
            </Button>
          ) : (
            origin?.kind === "fork" && (
              <Link href={paths.session(session, { chat: origin.chat, turn: origin.turnId })}>
                Forked from another chat
              </Link>
            )
          )}
        </div>
        <Unfolded value={unfolded}>
          <Virtualizer
            ref={list}
            data={rows}
            shift={startMoved}
            itemSize={ROW_PX}
            startMargin={HEAD_PX}
            keepMounted={forms}
            onScroll={onScroll}
            onScrollEnd={onScrollEnd}
          >
            {(row) => (
              <div key={row.key} className={clsx(styles.row, row.key === linked && styles.linked)}>
                <RowContent row={row} state={state} />
              </div>
            )}
          </Virtualizer>
        </Unfolded>
      </div>
      {isSeeking || isReturning ? (
        <output className={styles.floating}>
          <Spinner /> Finding the turn
        </output>
      ) : (
        isAway && (
          <Button className={styles.floating} size="sm" icon={ArrowDown} onClick={follow}>
            {needsPerson ? "It needs you" : "Jump to the latest"}
          </Button>
        )
      )}
    </div>
  );
}

/** Each row is handed only what it shows, so that a streamed word renders one of them. */
function RowContent({ row, state }: { row: Row; state: ChatState }) {
  const { turn } = row;
  const isLatest = turn === (state.activeTurn ?? state.turns.at(-1));
  switch (row.kind) {
    case "message": {
      // What waits in the queue would run before the edited message.
      const isEditable = state.interactivity !== "read-only" && !state.queuedMessages?.length;
      return <MessageRow turnId={turn.id} message={turn.message} startedAt={turn.startedAt} isEditable={isEditable} />;
    }
    case "part": {
      const isNewest = isLatest && row.part === turn.responseParts.at(-1);
      return <PartRow turnId={turn.id} part={row.part} isRunning={!isFinished(turn)} isNewest={isNewest} />;
    }
    case "end":
      if (isFinished(turn)) return <TurnEnd turn={turn} canFork={state.interactivity !== "read-only"} />;
      return (
        <Progress
          startedAt={turn.startedAt}
          activity={state.activity}
          isBlocked={activityOf(state) === Status.inputNeeded}
        />
      );
  }
}

/** True in the one render that brings a new value. */
function useHasChanged(value: unknown): boolean {
  const committed = useRef(value);
  useLayoutEffect(() => {
    committed.current = value;
  });
  return committed.current !== value;
}
