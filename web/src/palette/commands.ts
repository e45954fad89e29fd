// What the command palette offers, besides sessions.
import type { LucideIcon } from "lucide-react";
import { useLayoutEffect } from "react";
import { Store } from "../ui/store.ts";

export interface Command {
  id: string;
  label: string;
  icon?: LucideIcon;
  /** The keys that do the same. */
  shortcut?: string;
  run: () => void;
}

/** One list for each view that offers any. */
export const commandLists = new Store<Command[][]>([]);

/** Offers the commands while the calling view is mounted. */
export function useCommands(commands: Command[]): void {
  useLayoutEffect(() => {
    commandLists.set([commands, ...commandLists.get()]);
    return () => commandLists.set(commandLists.get().filter((list) => list !== commands));
  }, [commands]);
}
