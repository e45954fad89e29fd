import { existsSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { planPorts } from "../../app/listen.ts";
import { dataFolder } from "../../config/folders.ts";
import { DEFAULT_PORT } from "../../config/host-record.ts";
import { writePrivateFile } from "../../config/private-folder.ts";
import { messageOf } from "../../protocol/errors.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { type ListeningOptions, listenOptionsOf, portProblem } from "../listening.ts";
import { checkedSettings } from "../local-settings.ts";
import { note, printResult } from "../output.ts";
import { serviceEnvironment } from "../service/environment.ts";
import { launcherIn, writeLauncher } from "../service/launcher.ts";
import type { ServiceManager } from "../service/manager.ts";
import { awaitService, markFor, serviceManager, serviceOf, stopIdleHost } from "../service/service.ts";

interface Options extends HostOptions, ListeningOptions {
  env?: string[];
  force?: boolean;
  print?: boolean;
  json?: boolean;
}

export async function main(options: Options): Promise<void> {
  const manager = serviceManager(options);
  const { name, file } = manager;
  const folder = dataFolder(options.data, process.env);
  // What would keep the service from starting is found while any host that runs is still untouched.
  const { port = DEFAULT_PORT } = options;
  const { address } = await planPorts({ ...listenOptionsOf(options), port });
  const { env, leftOut } = serviceEnvironment(process.env, await checkedSettings(folder), options.env ?? []);
  const text = manager.render({
    command: serveCommand(folder, options),
    env,
    dataFolder: folder,
    mark: markFor(folder),
  });
  if (options.print) return printResult(options, { manager: name, file, text, leftOut }, text.trimEnd());
  if (existsSync(file) && !serviceOf(folder)) {
    throw new Error(`${file} is there already, and is not for ${folder}. Uninstall or move that service first.`);
  }
  requireManager(manager);

  const running = await findHost(options);
  if (running) await stopIdleHost(running, folder, options.force);
  const problem = await portProblem(port, address);
  if (problem) throw new Error(`${problem} Give the service another with --port.`);
  writeLauncher(folder);
  mkdirSync(dirname(file), { recursive: true });
  writePrivateFile(file, text);
  manager.enable();
  const client = await awaitService(manager, folder, () => findHost(options));
  const { url } = await client.request("x-hostler/status").finally(() => client.close());

  printResult(options, { manager: name, file, url, leftOut }, `Wrote ${file}. ${name} now runs the host at ${url}.`);
  if (leftOut.length > 0) {
    const flags = leftOut.map((variable) => `--env ${variable}`).join(" ");
    note(`The service lacks variables that may hold secrets. To store them in its file, add: ${flags}`, "yellow");
  }
  if (manager.afterword && !options.json) note(manager.afterword, "dim");
}

function serveCommand(folder: string, { port, listen, tlsCert, tlsKey, behindProxy }: Options): string[] {
  const values = {
    data: folder,
    port,
    listen,
    "tls-cert": tlsCert && resolve(tlsCert),
    "tls-key": tlsKey && resolve(tlsKey),
  };
  const flags = Object.entries(values).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, `${value}`],
  );
  return ["/bin/sh", launcherIn(folder), "serve", ...flags, ...(behindProxy ? ["--behind-proxy"] : [])];
}

function requireManager(manager: ServiceManager): void {
  try {
    manager.check();
  } catch (cause) {
    const advice = "Log in as this user directly, or have your own supervisor run `hostler serve`.";
    throw new Error(`${manager.name} does not answer for this user (${messageOf(cause)}). ${advice}`, { cause });
  }
}
