// What a client's toggle, start or stop makes of an entry, or why it cannot be done.
import { invalid } from "../../protocol/errors.ts";
import type { ClientAction } from "../../protocol/schemas/index.ts";
import type { Enablement } from "../../protocol/state.ts";
import { type Entry, idOf, isEnabled, isOff, type ServerEntry } from "./entries.ts";

export type SwitchAction = Extract<
  ClientAction,
  { type: "session/customizationToggled" | `session/mcpServer${string}Requested` }
>;

const TRUST_IT = "This folder is not trusted, so its own MCP servers do not run. `hostler trust` changes that.";

export interface Trust {
  now: boolean;
  /** That of the conversation that listed the entries. */
  whenListed: boolean;
}

/** Gives the entry that the action names, before and after. */
export function applySwitch(entries: Entry[], action: SwitchAction, trust: Trust): { before: Entry; after: Entry } {
  const before = entries.find((entry) => idOf(entry) === action.id);
  if (!before) {
    const hint =
      action.type === "session/customizationToggled"
        ? "Only single skills and MCP servers can be switched, and a client's own plugins are not loaded."
        : "";
    const sentences = [`The session has no skill or MCP server ${action.id}.`, hint, trust.now ? "" : TRUST_IT];
    throw invalid(sentences.filter(Boolean).join(" "));
  }
  const after = switched(before, action);
  if (after.kind === "mcpServer" && !isOff(after) && trust.whenListed && !trust.now) throw invalid(TRUST_IT);
  return { before, after };
}

function switched(entry: Entry, action: SwitchAction): Entry {
  if (action.type === "session/customizationToggled") return toggled(entry, action.enablement);
  if (entry.kind !== "mcpServer") throw invalid(`${entry.name} is not an MCP server.`);
  switch (action.type) {
    case "session/mcpServerStartRequested":
      if (!isEnabled(entry)) throw invalid(`${entry.name} is switched off in this session. Switch it on first.`);
      return chosen(entry, { isHeld: false });
    case "session/mcpServerStopRequested":
      return chosen(entry, { isHeld: true });
    case "session/mcpServerBackgroundRequested":
      throw invalid("Hostler cannot move a server's start to the background. Stop the server instead.");
  }
}

function toggled(entry: Entry, enablement: Enablement[]): Entry {
  if (enablement.some(({ kind }) => kind !== "session")) {
    throw invalid("This can be switched for one session only. For more than that, use the agent's own settings.");
  }
  // Only the first counts.
  const choice = { enablement: enablement.slice(0, 1) };
  if (entry.kind === "mcpServer") return chosen(entry, { ...choice, isHeld: false });
  if (entry.kind === "skill") return { ...entry, ...choice };
  throw invalid(`The agent always loads ${entry.name}. Only skills and MCP servers can be switched off.`);
}

function chosen(entry: ServerEntry, choice: Pick<ServerEntry, "enablement" | "isHeld">): ServerEntry {
  const next = { ...entry, ...choice };
  if (!isOff(next)) return { ...next, state: entry.state === "ready" && !isOff(entry) ? "ready" : "starting" };
  if (entry.isFixed) {
    throw invalid(
      `The agent cannot leave out ${entry.name} for one session. Switch it off in the agent's own settings.`,
    );
  }
  return { ...next, state: "stopped" };
}
