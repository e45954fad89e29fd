import type { Target } from "../round.ts";
import { acp, claude, codex, copilot, opencode } from "./events.ts";
import { frames } from "./frames.ts";
import { imports } from "./imports.ts";
import { texts } from "./text.ts";
import { tools } from "./tools.ts";
import { uris } from "./uris.ts";

export const TARGETS: Record<string, Target> = {
  frames,
  uris,
  tools,
  claude,
  codex,
  copilot,
  acp,
  opencode,
  imports,
  texts,
};
