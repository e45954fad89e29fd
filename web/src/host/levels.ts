import type { ConfigSchema } from "hostler/client";

/** The permission levels, in the host's words. */
export function levelsIn({ properties: { permissionLevel } }: ConfigSchema) {
  return (permissionLevel?.enum ?? []).map((value, index) => ({
    value,
    label: permissionLevel?.enumLabels?.[index] ?? value,
    description: permissionLevel?.enumDescriptions?.[index],
  }));
}
