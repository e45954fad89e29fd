import { oneLine } from "../../client/harmless.ts";
import type { Device } from "../../protocol/requests/access.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { usageError } from "../exit.ts";
import { print, printJson } from "../output.ts";

export function main(options: HostOptions & { all?: boolean; json?: boolean }, names: string[]): Promise<void> {
  if (names.length > 0 === Boolean(options.all)) throw usageError("Name the devices to revoke, or give --all.");
  return withHost(options, async (client) => {
    const { devices } = await client.request("x-hostler/devices");
    const revoked = options.all ? devices : [...new Set(names.map((name) => findDevice(devices, name)))];
    await client.request("x-hostler/devices", { revoke: revoked.map(({ id }) => id) });
    if (options.json) return printJson(revoked);
    for (const { id, name } of revoked) print(`Revoked ${id} (${oneLine(name)}).`);
    if (revoked.length === 0) print("No device is signed in.");
  });
}

function findDevice(devices: Device[], wanted: string): Device {
  if (wanted === "owner") throw usageError("The owner's token is replaced, not revoked: run `hostler token rotate`.");
  const [device, ...others] = devices.filter(({ id, name }) => [id, name.toLowerCase()].includes(wanted.toLowerCase()));
  if (device && others.length === 0) return device;
  const problem = device ? `Several devices are named "${wanted}"` : `There is no device "${wanted}"`;
  throw new Error(`${problem}, so none was revoked. \`hostler token\` lists their ids.`);
}
