import type { RootAction } from "../actions.ts";
import type { RootState } from "../state.ts";
import { ignoreUnknown, patch, withConfigValues } from "./immutable.ts";

export function reduceRoot(state: RootState, action: RootAction): RootState {
  switch (action.type) {
    case "root/agentsChanged":
      return patch(state, { agents: action.agents });
    case "root/activeSessionsChanged":
      return patch(state, { activeSessions: action.activeSessions });
    case "root/terminalsChanged":
      return patch(state, { terminals: action.terminals });
    case "root/configChanged":
      return patch(state, { config: state.config && withConfigValues(state.config, action) });
    default:
      return ignoreUnknown(state, action);
  }
}
