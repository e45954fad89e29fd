import * as z from "zod";
import { MAX_TITLE_LENGTH } from "../limits.ts";
import type { Empty } from "../messages.ts";
import type { TerminalAction, TerminalClaim } from "../reducers/terminal.ts";
import { actionParser, fields } from "../schemas/actions.ts";
import { onChannel, type ParamSchemas } from "../schemas/params.ts";
import { id, string, uri } from "../schemas/values.ts";

const MAX_CELLS = 10_000;

export interface TerminalRequests {
  createTerminal: {
    params: { claim: TerminalClaim; name?: string; cwd?: string; cols?: number; rows?: number };
    result: null;
  };
  disposeTerminal: { params: Empty; result: null };
}

const cells = () => z.int().min(1).max(MAX_CELLS);
const title = () => string().max(MAX_TITLE_LENGTH);

const claim = () =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("client"), clientId: id() }),
    z.object({
      kind: z.literal("session"),
      session: uri(),
      chat: uri(),
      turnId: id().optional(),
      toolCallId: id().optional(),
    }),
  ]);

export const TERMINAL_PARAMS: ParamSchemas<keyof TerminalRequests> = {
  createTerminal: onChannel(() => ({
    claim: claim(),
    name: title().optional(),
    cwd: uri().optional(),
    cols: cells().optional(),
    rows: cells().optional(),
  })),
  disposeTerminal: onChannel(() => ({})),
};

const ACTIONS = {
  "terminal/input": fields(() => ({ data: string() })),
  "terminal/resized": fields(() => ({ cols: cells(), rows: cells() })),
  "terminal/claimed": fields(() => ({ claim: claim() })),
  "terminal/titleChanged": fields(() => ({ title: title() })),
  "terminal/cleared": fields(() => ({})),
};

/** The actions that a client may dispatch. */
export type TerminalRequest = Extract<TerminalAction, { type: keyof typeof ACTIONS }>;

export const parseTerminalAction = actionParser<TerminalRequest>(ACTIONS);
