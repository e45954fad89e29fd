import { profile as opencode } from "./acp.ts";
import { profile as claude } from "./claude.ts";
import { profile as codex } from "./codex.ts";
import { profile as copilot } from "./copilot.ts";

export type { Profile } from "./profile.ts";

/** In the order in which they are registered. Copilot is first, so that a lookup that takes the first match finds it. */
export const profiles = [copilot, claude, codex, opencode];

/** Plays the other party where a test needs one. It is the quickest to start. */
export const partner = copilot;
