import { text } from "node:stream/consumers";
import { startHost } from "../../app/index.ts";
import { errorDescriber } from "../../app/log-errors.ts";
import { dataFolder } from "../../config/folders.ts";
import { errnoOf, messageOf } from "../../protocol/errors.ts";
import type { StartReport } from "../background.ts";
import type { HostOptions } from "../connection.ts";
import { ExitCode, usageError } from "../exit.ts";
import { type ListeningOptions, listenOptionsOf } from "../listening.ts";
import { print } from "../output.ts";

interface Options extends HostOptions, ListeningOptions {
  /** Set by a command that starts the host for itself. It sends its HOSTLER_TOKEN, if any, on standard input. */
  background?: boolean;
}

export async function main(options: Options): Promise<never> {
  if (options.url) throw usageError("--url names a host that runs already. Use --listen and --port with `serve`.");
  const listening = listenOptionsOf(options);
  const token = (options.background && (await text(process.stdin))) || process.env.HOSTLER_TOKEN;
  const describeError = errorDescriber({ ...process.env, HOSTLER_TOKEN: token });
  // So that no library can pass it on to a process that it starts.
  delete process.env.HOSTLER_TOKEN;
  const settings = { dataFolder: dataFolder(options.data, process.env), ...listening, token };
  const stopRequested = new Promise<void>((resolve) => {
    // Each is caught once, so the same signal again ends a host that is slow to close.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });

  const host = await (options.background ? startForCommand(settings) : startHost(settings));
  // One stray error in an agent's SDK is no reason to end every other chat. No transaction is open by then.
  process.on("uncaughtException", (error) => console.error("An error was not handled:", describeError(error)));
  print(`Hostler is listening on ${host.url}${host.tlsUrl ? ` and ${host.tlsUrl}` : ""}`);
  await Promise.race([host.closed, stopRequested.then(() => host.close())]);
  // An agent's SDK may have left a timer or a socket behind.
  process.exit(ExitCode.ok);
}

async function startForCommand(settings: Parameters<typeof startHost>[0]) {
  try {
    // The command finds the host by its record, so any port will do.
    const host = await startHost(settings).catch((error: unknown) => {
      if (errnoOf(error) !== "EADDRINUSE") throw error;
      return startHost({ ...settings, port: 0 });
    });
    await report({ outcome: "ready" });
    return host;
  } catch (error) {
    await report({ outcome: errnoOf(error) === "EHOSTRUNNING" ? "folderHeld" : "failed", message: messageOf(error) });
    throw error;
  }
}

/** Sending fails if the command has gone meanwhile, which is no reason for the host to go too. */
const report = (message: StartReport): Promise<unknown> =>
  new Promise((resolve) => (process.send ? process.send(message, resolve) : resolve(undefined)));
