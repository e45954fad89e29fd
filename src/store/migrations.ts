import { AUTOMATIONS_SCHEMA } from "./schema/automations.ts";
import { CORE_SCHEMA } from "./schema/core.ts";
import { FLEET_SCHEMA } from "./schema/fleet.ts";
import { LOOKUPS_SCHEMA } from "./schema/lookups.ts";
import { SEARCH_SCHEMA } from "./schema/search.ts";
import { TIMELINE_SCHEMA } from "./schema/timeline.ts";
import { USAGE_SCHEMA } from "./schema/usage.ts";

/** Entry `n` takes the format from version `n` to `n + 1`. Never edit one that has been released. */
export const MIGRATIONS: readonly string[] = [
  CORE_SCHEMA,
  [TIMELINE_SCHEMA, AUTOMATIONS_SCHEMA, SEARCH_SCHEMA, USAGE_SCHEMA, FLEET_SCHEMA, LOOKUPS_SCHEMA].join(""),
];
