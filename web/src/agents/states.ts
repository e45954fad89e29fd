import type { AgentStatus } from "hostler/client";

export const AGENT_STATES = {
  ready: { label: "Ready", tone: "success" },
  signedOut: { label: "Signed out", tone: "warning" },
  notInstalled: { label: "Not installed", tone: "neutral" },
  failed: { label: "Failed", tone: "danger" },
  unchecked: { label: "Checking", tone: "neutral" },
} as const satisfies Record<AgentStatus["state"], object>;
