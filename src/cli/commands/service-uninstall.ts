import { existsSync, rmSync } from "node:fs";
import { dataFolder } from "../../config/folders.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { printResult } from "../output.ts";
import { launcherIn } from "../service/launcher.ts";
import { serviceManager, serviceOf, stopIdleHost } from "../service/service.ts";

export async function main(options: HostOptions & { force?: boolean; json?: boolean }): Promise<void> {
  const manager = serviceManager(options);
  const { file } = manager;
  const folder = dataFolder(options.data, process.env);
  if (!existsSync(file)) return printResult(options, { file, removed: false }, "No service is installed.");
  if (!serviceOf(folder)) throw new Error(`${file} is not for ${folder}. Name its data folder with --data.`);

  const running = await findHost(options);
  if (running) await stopIdleHost(running, folder, options.force);
  manager.disable();
  rmSync(file);
  rmSync(launcherIn(folder), { force: true });
  printResult(options, { file, removed: true }, `Stopped the host and removed ${file}. Your sessions are kept.`);
}
