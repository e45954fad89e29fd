import * as z from "zod";
import type { Spending } from "../extensions.ts";
import { onChannel, onRoot, type ParamSchemas } from "../schemas/params.ts";
import { count, flag, id, string, time, uri } from "../schemas/values.ts";
import type { ActiveTurn, ChatOrigin, Turn } from "../state.ts";
import { USAGE_GROUPS, type UsageGroup } from "../usage.ts";

export interface HistoryFilters {
  /** A project's name, or the path or URI of a folder in it. */
  project?: string;
  agent?: string;
  /** ISO 8601 times. `since` is included, and `until` is not. */
  since?: string;
  until?: string;
}

export type SearchField = "title" | "message" | "reply" | "tool";

/** Offsets in UTF-16 code units, as `slice` takes them. */
export interface MatchRange {
  start: number;
  end: number;
}

/** One line of plain text, with "…" where it was cut. */
export interface Snippet {
  field: SearchField;
  text: string;
  /** In order, and never overlapping. */
  matches: MatchRange[];
}

export interface SearchHit {
  session: string;
  chat: string;
  isDefaultChat: boolean;
  title: string;
  agent: string;
  project: string;
  /** Absent for a chat of the host's own. */
  machine?: string;
  /** `number` counts from 1. Absent if only the title matched. */
  turn?: { id: string; number: number };
  time: string;
  /** One for each field that has a match. */
  snippets: Snippet[];
}

export interface SearchPage {
  hits: SearchHit[];
  nextCursor?: string;
  /**
   * Some turns have not been searched. While indexing is `underWay`, as after an upgrade or an import, asking again
   * may find more. It has `failed` if the host cannot write, as when its disk is full.
   */
  indexing?: "underWay" | "failed";
  /** The machines of the fleet that did not answer, and so were not searched. */
  unanswered?: string[];
}

/** `tokens` is the sum of input and output. */
export interface UsageAmount extends Spending {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
}

/** It has the fields that it is grouped by. */
export interface UsageRow extends UsageAmount, Partial<Record<UsageGroup, string>> {
  /** Of the chat that `tree` names. Absent if that has been deleted. */
  title?: string;
}

export interface UsageReport {
  /** By day, oldest first, and then with the most tokens first. */
  rows: UsageRow[];
  /** How many of the smallest rows did not fit. They are in `total`. */
  omitted: number;
  total: UsageAmount;
}

export interface ChatOutline {
  chat: string;
  title: string;
  isDefaultChat: boolean;
  origin?: ChatOrigin;
  /** The chat whose agent created it. */
  parent?: string;
}

export interface SessionOutline {
  session: string;
  title: string;
  agent: string;
  project: string;
  folder: string;
  createdAt: string;
  chats: ChatOutline[];
}

export interface HistoryRequests {
  "x-hostler/search": {
    params: HistoryFilters & { query: string; limit?: number; cursor?: string };
    result: SearchPage;
  };
  /** `by` is `["day"]` by default, and `timeZone`, an IANA name, is the host's. */
  "x-hostler/usage": { params: HistoryFilters & { by?: UsageGroup[]; timeZone?: string }; result: UsageReport };
  /** A session with all its chats, or one peer chat. `tree` adds all that descends from it. */
  "x-hostler/outline": { params: { target: string; tree?: boolean }; result: { sessions: SessionOutline[] } };
  /** A chat's turns from the start on, the running one included. `from` counts from 0. */
  "x-hostler/turns": { params: { from?: number }; result: { turns: (Turn | ActiveTurn)[]; next?: number } };
}

const filters = () => ({
  project: uri().optional(),
  agent: id().optional(),
  since: time().optional(),
  until: time().optional(),
});

export const HISTORY_PARAMS: ParamSchemas<keyof HistoryRequests> = {
  "x-hostler/search": onRoot(() => ({
    ...filters(),
    query: string(),
    limit: z.int().positive().optional(),
    cursor: id().optional(),
  })),
  "x-hostler/usage": onRoot(() => ({
    ...filters(),
    by: z.array(z.enum(USAGE_GROUPS)).max(USAGE_GROUPS.length).optional(),
    timeZone: id().optional(),
  })),
  "x-hostler/outline": onRoot(() => ({ target: uri(), tree: flag().optional() })),
  "x-hostler/turns": onChannel(() => ({ from: count().optional() })),
};
