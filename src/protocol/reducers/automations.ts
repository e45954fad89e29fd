import type { AutomationDefinition, AutomationEntry, RunLifecycle, RunState } from "../automations.ts";
import { addOnce, ignoreUnknown, patch, remove, upsert } from "./immutable.ts";

export interface AutomationsState {
  entries: AutomationEntry[];
}

export type AutomationsAction =
  | { type: "automation/createRequested"; resource: string; definition: AutomationDefinition }
  | { type: "automation/updateRequested"; resource: string; changes: Partial<AutomationDefinition> }
  | { type: "automation/set"; automation: AutomationEntry }
  | { type: "automation/removed"; resource: string };

export type RunAction =
  | { type: "automationRun/lifecycleChanged"; lifecycle: RunLifecycle }
  | { type: "automationRun/sessionSet"; session: string }
  | { type: "automationRun/sessionRemoved"; session: string }
  | { type: "automationRun/primarySessionChanged"; primarySession?: string }
  | { type: "automationRun/cancelRequested" };

export type AutomationsRequest = Exclude<AutomationsAction, { type: "automation/set" }>;
export type RunRequest = Extract<RunAction, { type: "automationRun/cancelRequested" }>;

export function reduceAutomations(state: AutomationsState, action: AutomationsAction): AutomationsState {
  switch (action.type) {
    case "automation/createRequested":
    case "automation/updateRequested":
      return state;
    case "automation/set":
      return patch(state, { entries: upsert(state.entries, action.automation, "resource") });
    case "automation/removed":
      return patch(state, { entries: remove(state.entries, ({ resource }) => resource === action.resource) });
    default:
      return ignoreUnknown(state, action);
  }
}

export function reduceRun(state: RunState, action: RunAction): RunState {
  switch (action.type) {
    case "automationRun/lifecycleChanged":
      return patch(state, { lifecycle: action.lifecycle });
    case "automationRun/sessionSet":
      return patch(state, { sessions: addOnce(state.sessions, action.session) });
    case "automationRun/sessionRemoved":
      if (!state.sessions.includes(action.session)) return state;
      return patch(state, {
        sessions: remove(state.sessions, (session) => session === action.session),
        primarySession: state.primarySession === action.session ? undefined : state.primarySession,
      });
    case "automationRun/primarySessionChanged":
      return patch(state, { primarySession: action.primarySession });
    case "automationRun/cancelRequested":
      return state;
    default:
      return ignoreUnknown(state, action);
  }
}
