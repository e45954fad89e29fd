import { oneLine } from "../../client/harmless.ts";
import type { Client } from "../../client/index.ts";
import { messageOf } from "../../protocol/errors.ts";
import { note } from "../output.ts";
import { writeLauncher } from "./launcher.ts";
import { awaitService, serviceOf } from "./service.ts";

/** Absent if the folder has no service, or that does not start. A host in the background then says what is wrong. */
export async function startService(folder: string, find: () => Promise<Client | undefined>) {
  const manager = serviceOf(folder);
  if (!manager) return undefined;
  await (await import("../local-settings.ts")).checkedSettings(folder);
  try {
    writeLauncher(folder);
    manager.start();
    return await awaitService(manager, folder, find);
  } catch (error) {
    note(oneLine(`${messageOf(error)} Starting a host without the service.`), "yellow");
    return undefined;
  }
}
