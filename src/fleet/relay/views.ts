// How each kind of another machine's channel is shown here.
import type { Host } from "../../host/host.ts";
import { cursorBefore, ordinalIn } from "../../host/snapshots.ts";
import { Meta } from "../../protocol/extensions.ts";
import { NOT_SENT } from "../../protocol/machines.ts";
import { type ChannelAction, type ChannelState, reduceChat } from "../../protocol/reducers/index.ts";
import type { ChatState, JsonObject } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { RelayedKind } from "./channels.ts";
import type { WaitingMessage } from "./waiting.ts";

/** What this host knows of a channel that its owner does not. */
export interface Circumstances {
  machine: string;
  isReachable: boolean;
  waiting: WaitingMessage[];
}

interface View<Kind extends RelayedKind> {
  /** For as long as the owner has not been heard. */
  placeholder(host: Host, chat: Chat): ChannelState<Kind>;
  /** From the owner's state to the one that clients get. */
  state(state: ChannelState<Kind>, now: Circumstances, lastTurns?: number): ChannelState<Kind>;
  action(action: ChannelAction<Kind>, now: Circumstances): ChannelAction<Kind>;
  /** What tells clients that the circumstances have changed. */
  news(state: ChannelState<Kind>, now: Circumstances): ChannelAction<Kind>[];
}

export const VIEWS: { [Kind in RelayedKind]: View<Kind> } = {
  session: {
    placeholder: (host, { sessionId }) => host.ledger.session(sessionId).state,
    state: (state, now) => ({
      ...state,
      project: state.project && {
        uri: fileOn(now, state.project.uri),
        displayName: state.project.displayName.replace(new RegExp(`( \\(${now.machine}\\))?$`), ` (${now.machine})`),
      },
      workingDirectories: state.workingDirectories?.map((uri) => fileOn(now, uri)),
      _meta: withMachine(state._meta, now),
    }),
    action(action, now) {
      if (action.type === "session/metaChanged") return { ...action, _meta: withMachine(action._meta, now) };
      if (!("directory" in action)) return action;
      const replacement = "replacement" in action && { replacement: fileOn(now, action.replacement) };
      return { ...action, directory: fileOn(now, action.directory), ...replacement };
    },
    news: ({ _meta }, now) => [{ type: "session/metaChanged", _meta: withMachine(_meta, now) }],
  },
  chat: {
    placeholder: (_, { state }) => state,
    state: (state, now, lastTurns) =>
      now.waiting.reduce<ChatState>(
        (shown, { id, message }) => reduceChat(shown, { type: "chat/pendingMessageSet", kind: "queued", id, message }),
        { ...withLastTurns(state, lastTurns), activity: noticeOf(now) ?? state.activity },
      ),
    action: (action, now) =>
      action.type === "chat/activityChanged" ? { ...action, activity: noticeOf(now) ?? action.activity } : action,
    news: ({ activity }, now) => [{ type: "chat/activityChanged", activity: noticeOf(now) ?? activity }],
  },
  changeset: {
    placeholder: () => ({ status: "computing", files: [] }),
    state: (state, now) => (now.isReachable ? state : { ...state, ...outOfReach(now) }),
    action: (action) => action,
    news: ({ status, error }, now) => [
      { type: "changeset/statusChanged", ...(now.isReachable ? { status, error } : outOfReach(now)) },
    ],
  },
  annotations: {
    placeholder: () => ({ annotations: [] }),
    state: (state) => state,
    action: (action) => action,
    news: () => [],
  },
};

/** Never none, as at the owner: a client needs the last turn to resume it. */
export function withLastTurns(state: ChatState, count = Infinity): ChatState {
  const dropped = state.turns.length - Math.max(1, count);
  if (dropped <= 0) return state;
  const first = (ordinalIn(state.turnsNextCursor) ?? 0) + dropped;
  return { ...state, turns: state.turns.slice(dropped), turnsNextCursor: cursorBefore(first) };
}

function noticeOf({ machine, isReachable, waiting }: Circumstances): string | undefined {
  if (!isReachable) return `${machine} is unreachable`;
  const refusal = waiting.find((each) => each.refusal)?.refusal;
  return refusal && `${NOT_SENT} ${refusal}`;
}

const outOfReach = ({ machine }: Circumstances) => ({
  status: "error" as const,
  error: { errorType: "unreachable", message: `${machine} is unreachable.` },
});

const withMachine = (meta: JsonObject | undefined, { machine, isReachable }: Circumstances): JsonObject => ({
  ...meta,
  [Meta.machine]: { name: machine, isReachable },
});

/** So that no client takes it for the folder of the same path on this machine. */
const fileOn = ({ machine }: Circumstances, uri: string): string => uri.replace(/^file:\/\/\//, `file://${machine}/`);
