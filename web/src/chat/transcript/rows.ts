// The transcript is virtualised by part, since one turn can hold hundreds of tool calls.
import type { ActiveTurn, ResponsePart, Turn } from "hostler/client";

export type Row = { key: string; turn: Turn | ActiveTurn } & (
  { kind: "message" | "end" } | { kind: "part"; part: ResponsePart }
);

export const rowsOf = (turn: Turn | ActiveTurn): Row[] => [
  { kind: "message", key: turn.id, turn },
  ...turn.responseParts.map((part, index): Row => ({ kind: "part", key: `${turn.id}:${index}`, turn, part })),
  { kind: "end", key: `${turn.id}:end`, turn },
];

export const isFinished = (turn: Turn | ActiveTurn): turn is Turn => "state" in turn;

export function awaitsPerson(part: ResponsePart): boolean {
  if (part.kind === "inputRequest") return part.response === undefined;
  return part.kind === "toolCall" && part.toolCall.status === "pending-confirmation";
}

/** The height of the strip above the first row. */
export const HEAD_PX = 40;
