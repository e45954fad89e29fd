import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isLoopback } from "../../config/loopback.ts";
import {
  changeMachines,
  keyFileIn,
  SERVER_FILE,
  type ServerOptions,
  writeServerFile,
} from "../../fleet/server-config.ts";
import { usageError } from "../exit.ts";
import { note, print, printJson } from "../output.ts";

interface Options {
  remove?: string[];
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  privateNetwork?: boolean;
  json?: boolean;
}

export async function main(options: Options, dir: string, add: string[]): Promise<void> {
  const folder = resolve(dir);
  const config = join(folder, SERVER_FILE);
  const isNew = !existsSync(config);
  if (!isNew && (options.listen ?? options.tlsCert ?? options.tlsKey)) {
    throw usageError(`${config} exists already. Change its address or certificate there, or delete it first.`);
  }
  const server = isNew ? serverOptions(options) : undefined;
  const { machines, added, removed } = changeMachines(folder, { add, remove: options.remove });
  if (server) writeServerFile(folder, server);

  const keys = added.map((machine) => ({ machine, file: keyFileIn(folder, machine) }));
  if (options.json) return printJson({ config, machines, keys, removed });
  print(`${config} admits: ${machines.join(", ")}.`);
  for (const { machine, file } of keys) {
    print(`Move ${file} to ${machine}, and give it to \`hostler fleet join\` there.`);
  }
  note(isNew ? `Start the server with \`nats-server --config ${config}\`.` : "Restart nats-server, or send it SIGHUP.");
  if (server && !server.tls && !options.listen) {
    note("Without TLS it listens on this machine only. Delete that file and add --tls-cert and --tls-key for more.");
  }
}

function serverOptions({ listen: wanted, tlsCert, tlsKey, privateNetwork }: Options): ServerOptions {
  if (!tlsCert !== !tlsKey) throw usageError("Give --tls-cert and --tls-key together.");
  const missing = [tlsCert, tlsKey].find((file) => file !== undefined && !existsSync(file));
  if (missing) throw usageError(`There is no file ${resolve(missing)}.`);
  const tls = tlsCert && tlsKey ? { certFile: resolve(tlsCert), keyFile: resolve(tlsKey) } : undefined;
  const listen = wanted ?? (tls ? "0.0.0.0:4222" : "127.0.0.1:4222");
  const [, address, port] = /^([\w.-]+|\[[\da-f:]+\]):(\d{1,5})$/i.exec(listen) ?? [];
  if (!address || Number(port) > 65_535) {
    throw usageError("--listen takes an address and a port, such as 0.0.0.0:4222.");
  }
  if (tls || privateNetwork || isLoopback(address)) return { listen, tls };
  throw usageError(
    `Listening on ${address} would send conversations unencrypted. Give --tls-cert and --tls-key, or --private-network.`,
  );
}
