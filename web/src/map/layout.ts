// Where each chat's card goes, and the lines between them.
import type { TaskChat, TaskNode } from "hostler/client";

export interface Placed {
  member: TaskChat;
  parent?: Placed;
  depth: number;
  /** Its place among its siblings, from 1, and their number. */
  position: number;
  siblings: number;
  x: number;
  y: number;
  width: number;
}

export interface Layout {
  /** Each parent comes before its children. */
  cards: Placed[];
  edges: { to: Placed; path: string }[];
  /** A `full` card has three lines, and a `compact` one two. */
  density: keyof typeof CARD_HEIGHTS;
  cardHeight: number;
  width: number;
  height: number;
}

const CARD_HEIGHTS = { full: 92, compact: 54 };
const ROW_GAPS = { full: 16, compact: 8 };
const MOST_FULL_ROWS = 6;
const NARROWEST_CARD = 215;
const WIDEST_CARD = 300;
const WIDEST_OUTLINE = 560;
const COLUMN_GAP = 40;
const INDENT = 22;
/** A parent of many stays near its first children, where it is in view. */
const FURTHEST_PARENT = 240;

const depthOf = (nodes: TaskNode[]): number => Math.max(0, ...nodes.map(({ children }) => 1 + depthOf(children)));
const leavesOf = (nodes: TaskNode[]): number => nodes.reduce((sum, { children }) => sum + (leavesOf(children) || 1), 0);

/** A column for each generation if `room` is wide enough, and otherwise an indented outline. */
export function layOut(top: TaskNode[], room: number): Layout {
  const columns = depthOf(top);
  const columnWidth = Math.min(WIDEST_CARD, Math.floor((room - (columns - 1) * COLUMN_GAP) / columns));
  const isOutline = columnWidth < NARROWEST_CARD;
  const density = isOutline || leavesOf(top) > MOST_FULL_ROWS ? "compact" : "full";
  const cardHeight = CARD_HEIGHTS[density];
  const width = isOutline ? Math.min(room, WIDEST_OUTLINE) : columns * (columnWidth + COLUMN_GAP) - COLUMN_GAP;
  const cards: Placed[] = [];
  let nextY = 0;

  function place(nodes: TaskNode[], parent?: Placed): Placed[] {
    return nodes.map(({ member, children }, index) => {
      const depth = parent ? parent.depth + 1 : 0;
      const x = isOutline ? Math.min(depth * INDENT, width / 2) : depth * (columnWidth + COLUMN_GAP);
      const card = {
        member,
        parent,
        depth,
        position: index + 1,
        siblings: nodes.length,
        x,
        y: nextY,
        width: isOutline ? width - x : columnWidth,
      };
      cards.push(card);
      if (isOutline || children.length === 0) nextY += cardHeight + ROW_GAPS[density];
      const [first, ...others] = place(children, card);
      if (first && !isOutline) card.y = first.y + Math.min(((others.at(-1) ?? first).y - first.y) / 2, FURTHEST_PARENT);
      return card;
    });
  }
  place(top);

  const draw = isOutline ? elbow : fork;
  const edges = cards.flatMap((to) => (to.parent ? [{ to, path: draw(to.parent, to, cardHeight) }] : []));
  return { cards, edges, density, cardHeight, width, height: Math.max(0, nextY - ROW_GAPS[density]) };
}

/** Out of the parent's side, along a trunk that its children share, and into the child's. */
function fork(from: Placed, to: Placed, height: number): string {
  const [startY, endY] = [from.y + height / 2, to.y + height / 2];
  const trunk = to.x - COLUMN_GAP / 2;
  const radius = Math.min(12, Math.abs(endY - startY) / 2);
  const turn = Math.sign(endY - startY) * radius;
  return `M${from.x + from.width} ${startY}H${trunk - radius}q${radius} 0 ${radius} ${turn}V${endY - turn}q0 ${turn} ${radius} ${turn}H${to.x}`;
}

function elbow(from: Placed, to: Placed, height: number): string {
  const radius = 8;
  return `M${from.x + INDENT / 2} ${from.y + height}V${to.y + height / 2 - radius}q0 ${radius} ${radius} ${radius}H${to.x}`;
}
