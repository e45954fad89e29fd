import type { SessionAction } from "../actions.ts";
import type { Customization, Enablement } from "../state.ts";
import { keepIfSame, patch, remove } from "./immutable.ts";

type CustomizationAction = Extract<
  SessionAction,
  { type: `session/customization${"Removed" | "Toggled"}` | `session/mcpServer${string}` }
>;

/** Applies an action to the entry that it names, at the top level or inside a container. */
export function reduceCustomizations(entries: Customization[], action: CustomizationAction): Customization[] {
  const next = entries.map((entry) =>
    entry.id === action.id
      ? reduceEntry(entry, action)
      : patch(entry, { children: entry.children && reduceCustomizations(entry.children, action) }),
  );
  return keepIfSame(
    entries,
    action.type === "session/customizationRemoved" ? remove(next, ({ id }) => id === action.id) : next,
  );
}

function reduceEntry(entry: Customization, action: CustomizationAction): Customization {
  if (action.type === "session/customizationToggled") return toggle(entry, action.enablement);
  if (entry.type !== "mcpServer") return entry;
  switch (action.type) {
    case "session/mcpServerStateChanged":
      return patch(entry, { state: action.state, channel: action.channel });
    case "session/mcpServerStartRequested":
      return patch(entry, { state: { kind: "starting" }, channel: undefined });
    case "session/mcpServerStopRequested":
      return patch(entry, { state: { kind: "stopped" }, channel: undefined });
    case "session/mcpServerBackgroundRequested":
      return entry.state?.kind === "starting" && entry.state.blocking
        ? patch(entry, { state: { ...entry.state, blocking: false } })
        : entry;
    case "session/customizationRemoved":
      return entry;
  }
}

function toggle(entry: Customization, enablement: Enablement[]): Customization {
  return entry.type === "plugin" || entry.type === "mcpServer"
    ? patch(entry, { enablement: enablement.length > 0 ? enablement : undefined })
    : patch(entry, { enabled: enablement[0]?.enabled ?? true });
}
