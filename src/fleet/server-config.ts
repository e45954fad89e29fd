// A configuration for nats-server in which no host can speak as another, and a key for each host.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { nkeys } from "@nats-io/transport-node";
import * as z from "zod";
import { writePrivateFile } from "../config/private-folder.ts";
import { invalid } from "../protocol/errors.ts";
import { checkName, permissionsOf, senderOf } from "./carrier/names.ts";

/** The person's, once it has been written. */
export const SERVER_FILE = "nats.conf";
/** Written afresh each time. It holds only the public half of each key. */
const MACHINES_FILE = "machines.conf";

const machinesFile = z.object({
  authorization: z.object({
    users: z.array(z.object({ nkey: z.string(), permissions: z.object({ publish: z.array(z.string()) }) })),
  }),
});

export interface ServerOptions {
  /** As `address:port`. */
  listen: string;
  tls?: { certFile: string; keyFile: string };
}

export const keyFileIn = (folder: string, machine: string): string => join(folder, `${machine}.creds`);

export function writeServerFile(folder: string, { listen, tls }: ServerOptions): void {
  const quoted = JSON.stringify;
  const lines = [
    "# This file is yours to edit. `hostler fleet config` changes only the one that it includes.",
    `listen: ${quoted(listen)}`,
    `jetstream { store_dir: ${quoted(join(folder, "store"))} }`,
    ...(tls ? [`tls { cert_file: ${quoted(tls.certFile)}, key_file: ${quoted(tls.keyFile)} }`] : []),
    `include ${quoted(MACHINES_FILE)}`,
  ];
  writePrivateFile(join(folder, SERVER_FILE), `${lines.join("\n")}\n`);
}

/** A machine that is there already keeps its key, wherever the secret half has been moved to. */
export function changeMachines(folder: string, change: { add: string[]; remove?: string[] }) {
  const namesIn = (list: string[] = []) => [...new Set(list.map((name) => checkName(name, "A machine's name")))];
  const keys = readPublicKeys(folder);
  const removed = namesIn(change.remove);
  for (const name of removed) if (!keys.delete(name)) throw invalid(`There is no machine ${name} in ${folder}.`);
  const added = namesIn(change.add).filter((name) => !keys.has(name));
  // With no user at all, the server would let everybody in.
  if (keys.size + added.length === 0) throw invalid("The server needs at least one machine. Name one to add.");
  const taken = added.find((name) => !removed.includes(name) && existsSync(keyFileIn(folder, name)));
  if (taken) throw invalid(`${keyFileIn(folder, taken)} exists, but is not a key of this server's. Move it away.`);

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of removed) rmSync(keyFileIn(folder, name), { force: true });
  for (const name of added) {
    const pair = nkeys.createUser();
    writePrivateFile(keyFileIn(folder, name), `${new TextDecoder().decode(pair.getSeed())}\n`);
    keys.set(name, pair.getPublicKey());
  }
  const users = [...keys].map(([name, nkey]) => ({ nkey, permissions: permissionsOf(name) }));
  writePrivateFile(join(folder, MACHINES_FILE), `${JSON.stringify({ authorization: { users } }, null, 2)}\n`);
  return { machines: [...keys.keys()], added, removed };
}

function readPublicKeys(folder: string): Map<string, string> {
  const file = join(folder, MACHINES_FILE);
  if (!existsSync(file)) return new Map();
  try {
    const { users } = machinesFile.parse(JSON.parse(readFileSync(file, "utf8").trim())).authorization;
    return new Map(users.map(({ nkey, permissions }) => [senderOf(permissions.publish[0] ?? ""), nkey]));
  } catch {
    throw invalid(`${file} is not as this command wrote it. Restore it, and put your own settings in ${SERVER_FILE}.`);
  }
}
