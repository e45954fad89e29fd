// The picture: a card for each chat, joined to the one that brought it in.
import { type TaskChat, type TaskInfo, taskTree } from "hostler/client";
import { type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { paths } from "../paths.ts";
import { placeAfterKey } from "../ui/keys.ts";
import { Card } from "./card.tsx";
import { layOut, type Placed } from "./layout.ts";
import { isUnfinished } from "./phases.ts";
import styles from "./tree.module.css";

interface TreeProps {
  task: TaskInfo;
  selected?: TaskChat;
  onSelect: (chat: string | undefined) => void;
}

export function Tree({ task, selected, onSelect }: TreeProps) {
  const [canvas, room] = useContentWidth();
  const tree = useRef<HTMLDivElement>(null);
  const { cards, edges, density, cardHeight, width, height } = useMemo(
    () => layOut(taskTree(task), room),
    [task, room],
  );

  function onKeyDown(event: KeyboardEvent, card: Placed) {
    const next = neighbour(cards, card, event.key);
    if (next) {
      onSelect(next.member.chat);
      tree.current?.querySelectorAll<HTMLElement>("[role=treeitem]")[cards.indexOf(next)]?.focus();
    } else if (event.key === "Enter") navigate(paths.target(card.member.chat));
    else if (event.key === " ") onSelect(card.member.chat);
    else if (event.key === "Escape") onSelect(undefined);
    else return;
    event.preventDefault();
  }

  // Live lines are drawn last, over the trunk that they share with the others.
  const lines = edges.toSorted(
    (one, other) => Number(isUnfinished(one.to.member)) - Number(isUnfinished(other.to.member)),
  );
  return (
    <div ref={canvas} className={styles.canvas}>
      <div
        ref={tree}
        role="tree"
        aria-label="Chats of this task"
        className={styles.tree}
        data-density={density}
        style={{ width, height }}
      >
        <svg aria-hidden width={width} height={height}>
          {lines.map(({ to: { member }, path }) => (
            <path key={member.chat} d={path} data-live={isUnfinished(member) || undefined} />
          ))}
        </svg>
        {cards.map((card) => (
          <div
            key={card.member.chat}
            role="treeitem"
            aria-level={card.depth + 1}
            aria-posinset={card.position}
            aria-setsize={card.siblings}
            aria-selected={card.member === selected}
            tabIndex={card.member === (selected ?? cards[0]?.member) ? 0 : -1}
            className={styles.card}
            data-phase={card.member.phase}
            style={{ left: card.x, top: card.y, width: card.width, height: cardHeight }}
            onClick={() => onSelect(card.member === selected ? undefined : card.member.chat)}
            onDoubleClick={() => navigate(paths.target(card.member.chat))}
            onKeyDown={(event) => onKeyDown(event, card)}
          >
            <Card member={card.member} isCompact={density === "compact"} />
          </div>
        ))}
      </div>
    </div>
  );
}

function neighbour(cards: Placed[], card: Placed, key: string): Placed | undefined {
  if (key === "ArrowLeft") return card.parent;
  if (key === "ArrowRight") return cards.find(({ parent }) => parent === card);
  if (key === "Home" || key === "End") return cards.at(key === "Home" ? 0 : -1);
  return cards[placeAfterKey(key, cards.indexOf(card), cards.length) ?? -1];
}

function useContentWidth() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(innerWidth);
  useLayoutEffect(() => {
    // A hidden element has no width.
    const observer = new ResizeObserver(([entry]) => entry?.contentRect.width && setWidth(entry.contentRect.width));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}
