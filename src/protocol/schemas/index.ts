// Parsers for all that a client sends. Each drops unknown fields, and throws a one-line `ProtocolError` on bad input.
import type { TaskTerms } from "../extensions.ts";
import { parseWith } from "./parse.ts";
import { taskTerms } from "./values.ts";

export { type ClientAction, parseClientAction, parseDispatch } from "./actions.ts";
export { isMethod, parseParams } from "./requests.ts";

export const parseTaskTerms = (raw: unknown): TaskTerms => parseWith(taskTerms, raw, "task terms");
