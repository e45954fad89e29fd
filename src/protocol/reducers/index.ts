// Pure functions from a channel's state and an action to its next state. The host and every client run the same ones.
import type { ChatAction, RootAction, SessionAction } from "../actions.ts";
import type { RunState } from "../automations.ts";
import type { ChatState, RootState, SessionState } from "../state.ts";
import { type AnnotationsAction, type AnnotationsState, reduceAnnotations } from "./annotations.ts";
import { type AutomationsAction, type AutomationsState, reduceAutomations } from "./automations.ts";
import { reduceRun, type RunAction } from "./automations.ts";
import { type ChangesetAction, type ChangesetState, reduceChangeset } from "./changeset.ts";
import { isResumable, reduceChat } from "./chat.ts";
import { reduceResourceWatch, type ResourceWatchAction, type ResourceWatchState } from "./resource-watch.ts";
import { reduceRoot } from "./root.ts";
import { reduceSession } from "./session.ts";
import { reduceTerminal, type TerminalAction, type TerminalState } from "./terminal.ts";

export { isResumable, reduceChat, reduceRoot, reduceSession };

interface Channels {
  root: { state: RootState; action: RootAction };
  session: { state: SessionState; action: SessionAction };
  chat: { state: ChatState; action: ChatAction };
  terminal: { state: TerminalState; action: TerminalAction };
  changeset: { state: ChangesetState; action: ChangesetAction };
  annotations: { state: AnnotationsState; action: AnnotationsAction };
  resourceWatch: { state: ResourceWatchState; action: ResourceWatchAction };
  automation: { state: AutomationsState; action: AutomationsAction };
  automationRun: { state: RunState; action: RunAction };
}

export type ChannelKind = keyof Channels;
export type ChannelState<Kind extends ChannelKind> = Channels[Kind]["state"];
export type ChannelAction<Kind extends ChannelKind> = Channels[Kind]["action"];

const REDUCERS: {
  [Kind in ChannelKind]: (state: ChannelState<Kind>, action: ChannelAction<Kind>) => ChannelState<Kind>;
} = {
  root: reduceRoot,
  session: reduceSession,
  chat: reduceChat,
  terminal: reduceTerminal,
  changeset: reduceChangeset,
  annotations: reduceAnnotations,
  resourceWatch: reduceResourceWatch,
  automation: reduceAutomations,
  automationRun: reduceRun,
};

/** Never changes `state`, and returns that very object when the action has no effect or is unknown. */
export function reduce<Kind extends ChannelKind>(
  kind: Kind,
  state: ChannelState<Kind>,
  action: ChannelAction<Kind>,
): ChannelState<Kind> {
  if (!Object.hasOwn(REDUCERS, kind)) {
    throw new TypeError(`Unknown channel kind "${kind}". Use one of: ${Object.keys(REDUCERS).join(", ")}.`);
  }
  return REDUCERS[kind](state, action);
}
