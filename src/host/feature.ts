import type { ChatId, TaskId } from "../protocol/identity.ts";
import type { ChatState, SessionState } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";
import type { Dispatched } from "./dispatch/dispatch.ts";

/** A part of the host that the core calls at set moments and otherwise knows nothing of. */
export interface Feature {
  /** Absent unless the channel exists and is one of this feature's. */
  channel?(uri: string): FeatureChannel | undefined;
  /** A channel, of any feature, has lost its last subscriber. */
  released?(uri: string): void;

  /** Fields of a snapshot that are worked out afresh, not stored. */
  sessionState?(session: Session): Partial<SessionState>;
  chatState?(chat: Chat): Partial<ChatState>;

  /** The prompt is sent once this has resolved, and the turn fails if it rejects. A resumed turn comes here again. */
  beforeTurn?(chat: ChatId, turnId: string, turnEnded: AbortSignal): Promise<void>;
  /** Follows every `beforeTurn`, and runs beside the runtime. Until it has settled, the turn changes no file. */
  beforeWrites?(chat: ChatId, turnId: string): Promise<void>;
  /** The turn has ended and its runtime has stopped. The chat's next turn waits for this. Its chat may be gone. */
  afterTurn?(chat: ChatId, turnId: string): Promise<void>;

  /** Called in each transaction after which `x-hostler/task` may answer differently. */
  taskChanged?(task: TaskId): void;

  /** Called in the transaction that removes it, while it can still be read. A session's chats go first. */
  removingChat?(chat: Chat): void;
  removingSession?(session: Session): void;
  /** A client has stayed away, or has stopped following the one channel given. */
  clientLeft?(clientId: string, channel?: string): void;

  /** Called at start-up, so it must cost nothing when the last host left nothing undone. */
  recover?(): void;
  close?(): Promise<void>;
}

export type FeatureChannel = {
  /** The subscription starts in the same tick. */
  state(lastTurns?: number): object;
} & (
  | {
      /** Runs in a transaction. It parses the action, and either publishes its echo or throws. */
      dispatch(action: unknown, from: Dispatched): void;
    }
  | {
      /** For an action whose checks have to wait. What it returns is then run as `dispatch` would be. */
      prepare(action: unknown, from: Dispatched): Promise<() => void>;
    }
);
