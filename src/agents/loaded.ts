// What a runtime says that it has loaded. Whatever it has found and left out, for any reason, is not listed.

export type LoadedItem = LoadedPrompt | LoadedInstructions | LoadedMcpServer;

export interface LoadedPrompt {
  kind: "skill" | "command";
  /** A message that starts with `/name` runs it, unless it is `modelOnly`. */
  name: string;
  description?: string;
  argumentHint?: string;
  /** Absolute. Absent when the runtime names no file. */
  path?: string;
  modelOnly?: boolean;
}

export interface LoadedInstructions {
  kind: "instructions";
  name: string;
  path?: string;
}

export interface LoadedMcpServer {
  kind: "mcpServer";
  name: string;
  state: "starting" | "ready" | "stopped" | "error";
  error?: string;
  /** The runtime cannot leave this one out of a single conversation. */
  isFixed?: boolean;
}

/** By name, what the person has switched off in one session. A name may be one that the runtime no longer knows. */
export interface SwitchedOff {
  skills: string[];
  mcpServers: string[];
}

/** Hostler cannot run a server's sign-in, so it says where to. */
export function needsSignIn(runtime: string): Pick<LoadedMcpServer, "state" | "error"> {
  return { state: "error", error: `This server needs a sign-in. Sign in to it in ${runtime} itself, then start it.` };
}
