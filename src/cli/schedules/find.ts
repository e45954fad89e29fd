// Finding a schedule by what a person types, and changing it.
import {
  type AutomationDefinition,
  type AutomationEntry,
  AUTOMATIONS_CHANNEL,
  type Client,
} from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { usageError } from "../exit.ts";

const SHORTEST_PREFIX = 4;

export async function listSchedules(client: Client): Promise<AutomationEntry[]> {
  const catalogue = await client.subscribe("automation", AUTOMATIONS_CHANNEL);
  catalogue.close();
  return catalogue.state.entries;
}

export const isNamed = ({ definition }: AutomationEntry, name: string): boolean =>
  definition.title.toLowerCase() === name.trim().toLowerCase();

export async function findSchedule(client: Client, spelling: string): Promise<AutomationEntry> {
  const entries = await listSchedules(client);
  const named = entries.filter((entry) => entry.resource === spelling || isNamed(entry, spelling));
  const hasId = ({ resource }: AutomationEntry) =>
    spelling.length >= SHORTEST_PREFIX && resource.includes(`:/${spelling.toLowerCase()}`);
  const matches = named.length > 0 ? named : entries.filter(hasId);
  const [found, other] = matches;
  if (!found) throw new Error(`There is no schedule "${spelling}". \`hostler schedule ls\` lists them.`);
  if (!other) return found;
  throw usageError(
    `"${spelling}" fits several schedules. Give one of: ${matches.map(({ resource }) => shortId(resource)).join(", ")}.`,
  );
}

export const withSchedule = <Result>(
  options: HostOptions,
  spelling: string,
  use: (client: Client, entry: AutomationEntry) => Promise<Result>,
): Promise<Result> => withHost(options, async (client) => use(client, await findSchedule(client, spelling)));

export async function refuseTakenName(client: Client, name: string | undefined, own?: string): Promise<void> {
  const others = name === undefined ? [] : (await listSchedules(client)).filter((entry) => isNamed(entry, name));
  if (others.every(({ resource }) => resource === own)) return;
  throw usageError(
    `There is already a schedule "${name}". Change it with \`hostler schedule edit\`, or choose another name.`,
  );
}

/** Resolves with the schedule as it is afterwards. */
export async function changeSchedule(
  client: Client,
  { resource }: AutomationEntry,
  changes: Partial<AutomationDefinition>,
): Promise<AutomationEntry> {
  await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/updateRequested", resource, changes });
  return findSchedule(client, resource);
}
