import type { ChatId, SessionId } from "../../protocol/identity.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { Broadcast } from "../audience.ts";

/** A record as a transaction found it and as it will leave it. Absent means that it does not exist. */
interface Change<Record> {
  before: Record | undefined;
  after: Record | undefined;
}

export interface Transaction {
  chats: Map<ChatId, Change<Chat>>;
  sessions: Map<SessionId, Change<Session>>;
  broadcasts: Broadcast[];
  lastSeq: number;
  needsSync: boolean;
  beforeCommit: Set<() => void>;
  afterCommit: (() => void)[];
  afterRollback: Set<() => void>;
}

export const newTransaction = (lastSeq: number): Transaction => ({
  chats: new Map(),
  sessions: new Map(),
  broadcasts: [],
  lastSeq,
  needsSync: false,
  beforeCommit: new Set(),
  afterCommit: [],
  afterRollback: new Set(),
});
