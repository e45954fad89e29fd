// How to start the common ACP agents. Only OpenCode is tested; the others follow their documentation.
import type { AgentSettings } from "../../config/settings.ts";
import type { Runtimes } from "../runtimes.ts";
import type { Launch, SideChannel } from "./side-channel.ts";
import { installedOpenCode } from "./opencode/binary.ts";

export interface Preset {
  displayName: string;
  command: string | ((runtimes: Runtimes) => string);
  args: string[];
  env?: Record<string, string>;
  reportsCost?: boolean;
  /** Reopens a conversation in its own CLI. */
  resumeCommand?: (handle: string) => string[];
  /** For an agent that needs more than ACP offers. */
  prepare?(launch: Launch): Promise<{ launch: Launch; sideChannel: SideChannel }>;
}

// Where an agent has an approval mode, its preset picks the one that asks: a level binds only what is asked.
const PRESETS = new Map<string, Preset>([
  [
    "opencode",
    {
      displayName: "OpenCode",
      command: installedOpenCode,
      args: ["acp"],
      reportsCost: true,
      resumeCommand: (handle) => ["opencode", "--session", handle],
      prepare: async (launch) => (await import("./opencode/prepare.ts")).prepareOpenCode(launch),
    },
  ],
  ["gemini", { displayName: "Gemini CLI", command: "gemini", args: ["--acp", "--approval-mode", "default"] }],
  ["qwen", { displayName: "Qwen Code", command: "qwen", args: ["--acp", "--approval-mode", "default"] }],
  ["goose", { displayName: "goose", command: "goose", args: ["acp"], env: { GOOSE_MODE: "approve" } }],
  ["kimi", { displayName: "Kimi CLI", command: "kimi", args: ["acp"] }],
  ["auggie", { displayName: "Auggie", command: "auggie", args: ["--acp"] }],
  ["vibe", { displayName: "Mistral Vibe", command: "vibe-acp", args: [] }],
]);

export const PRESET_NAMES = [...PRESETS.keys()];

export function presetFor(settings: AgentSettings, name: string): Preset | undefined {
  return PRESETS.get((settings.preset ?? name).toLowerCase());
}
