import type { TerminalRequests } from "../../protocol/requests/terminals.ts";
import type { Handlers } from "./handlers.ts";

export const TERMINAL_HANDLERS: Handlers<keyof TerminalRequests> = {
  async createTerminal(params, { host }) {
    await host.terminals.create(params);
    return null;
  },
  disposeTerminal({ channel }, { host }) {
    host.terminals.dispose(channel);
    return null;
  },
};
