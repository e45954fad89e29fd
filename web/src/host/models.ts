import { EFFORT_KEY, type ModelInfo } from "hostler/client";

export const effortsOf = (model: ModelInfo | undefined): string[] =>
  model?.configSchema?.properties[EFFORT_KEY]?.enum ?? [];
