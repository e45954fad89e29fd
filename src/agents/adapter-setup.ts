import type { Logger } from "pino";
import type { AgentSettings } from "../config/settings.ts";
import type { Supervisor } from "./process/supervisor.ts";
import type { Runtimes } from "./runtimes.ts";

/** What a built-in adapter is made from. */
export interface AdapterSetup {
  settings: AgentSettings;
  runtimes: Runtimes;
  supervisor: Supervisor;
  /** The whole environment for the runtime: the host's, less its secrets, plus `settings.env`. */
  env: Record<string, string>;
  /** Stands in for `credential.env` in a process that serves several chats, or none. */
  sharedCredentialEnv(): Record<string, string>;
  log: Logger;
}
