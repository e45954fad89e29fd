// Tells when a host in this process has done all that an input set off, so that a change can be put down to the next.
import { subscribe } from "node:diagnostics_channel";
import { setImmediate as nextTick, setTimeout } from "node:timers/promises";
import { modulesIn } from "./modules.ts";

// Nothing shows that the host is waiting for a module.
await modulesIn("automations", "host", "workspace");

/** Each is kept until its output has been read, which is after Node has stopped listing it. */
const children = new Set<{ spawnfile: string }>();
subscribe("child_process", ({ process: child }: any) => children.add(child.on("close", () => children.delete(child))));

const isBusy = () =>
  [...children].some(({ spawnfile }) => spawnfile === "git") ||
  process.getActiveResourcesInfo().some((kind) => /^(FSReq|CloseReq)/.test(kind));

export async function quiet(): Promise<void> {
  for (let quietTicks = 0; quietTicks < 3; quietTicks = isBusy() ? 0 : quietTicks + 1) {
    await (isBusy() ? setTimeout(1) : nextTick());
  }
}
