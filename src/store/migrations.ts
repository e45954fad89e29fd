import { CORE_SCHEMA } from "./schema/core.ts";

/** Entry `n` takes the format from version `n` to `n + 1`. Never edit one that has been released. */
export const MIGRATIONS: readonly string[] = [CORE_SCHEMA, [].join("")];
