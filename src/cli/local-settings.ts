import { checkAgentSettings } from "../agents/registry.ts";
import { Runtimes } from "../agents/runtimes.ts";
import { runtimesFolder } from "../config/folders.ts";
import { loadSettings } from "../config/load-settings.ts";
import type { Settings } from "../config/settings.ts";

/** Throws the mistake that would keep a host from starting. */
export const checkedSettings = (folder: string): Promise<Settings> =>
  loadSettings(folder, (settings) => checkAgentSettings(settings, new Runtimes(runtimesFolder(process.env))));
