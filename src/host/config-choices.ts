// What a client may choose for a session that it has yet to create.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { ProtocolError } from "../protocol/errors.ts";
import { ANY_MACHINE } from "../protocol/machines.ts";
import type { ParamsOf, ResultOf } from "../protocol/messages.ts";
import type { FleetStatus } from "../protocol/requests/fleet.ts";
import type { Config, ConfigProperty, JsonObject } from "../protocol/state.ts";
import { currentBranch } from "../workspace/git/commits.ts";
import { stateAtBase } from "../workspace/worktrees/state.ts";
import type { Client } from "./dispatch/dispatch.ts";
import { existingFolder, expandHome, homeFolder, pathOf, scratchFolder } from "./folders.ts";
import type { Host } from "./host.ts";
import {
  asChosen,
  configSchema,
  configValues,
  folderIn,
  folderKeyFor,
  folderKeyIn,
  isFolderKey,
  type Placement,
} from "./session-config.ts";
import { checkoutAround, findCheckout } from "./worktrees/start.ts";

const MAX_FOLDERS = 50;
/** VS Code asks for the branches once, and searches them itself. */
const MAX_BRANCHES = 500;

type Query = ParamsOf<"resolveSessionConfig">;
type Item = ResultOf<"sessionConfigCompletions">["items"][number];

/** A client that hands the scratch folder back has still chosen none. */
export function placementOf(host: Host, client: Client, folder: string | undefined, config?: JsonObject): Placement {
  if (folder !== undefined && pathOf(folder) !== scratchFolder(host)) return { cwd: existingFolder(folder) };
  return { cwd: folderIn(host, config), folderKey: folderKeyFor(client.name) };
}

/** Refuses a base that does not exist while the client can still correct it. */
export async function checkBase(host: Host, { cwd }: Placement, base: string): Promise<void> {
  await stateAtBase(checkoutAround(host, cwd), base);
}

/** A choice that cannot be honoured falls back to its default, since a client that is refused here creates no session. */
export async function resolveSessionConfig(host: Host, client: Client, query: Query): Promise<Config> {
  const config = await resolveLocalConfig(host, client, query);
  return host.fleet ? withMachine(config, host.fleet.status(), query.config?.machine) : config;
}

/** But a machine stands, even one that has gone: work that was meant for it must not start here. */
function withMachine({ schema, values }: Config, { name, machines }: FleetStatus, wanted: unknown): Config {
  const others = machines.filter(({ isLocal, projects }) => !isLocal && projects.length > 0);
  const labels = others
    .flatMap((other) => other.labels)
    .filter((label) => !machines.some((each) => each.name === label));
  const choices = new Map([
    [name, `This machine (${name})`],
    ...others.map((other) => [other.name, other.isReachable ? other.name : `${other.name} (unreachable)`] as const),
    [ANY_MACHINE, "The least loaded"],
    ...labels.map((label) => [label, `The least loaded with the label ${label}`] as const),
  ]);
  const machine: ConfigProperty = {
    type: "string",
    title: "Machine",
    description: "Another machine works in its own clone of the project.",
    enum: [...choices.keys()],
    enumLabels: [...choices.values()],
    default: name,
  };
  return {
    schema: { ...schema, properties: { ...schema.properties, machine } },
    values: { ...values, machine: typeof wanted === "string" ? wanted : name },
  };
}

async function resolveLocalConfig(host: Host, client: Client, query: Query): Promise<Config> {
  const placement = likelyPlacement(host, client, query);
  const values = configValues(placement, asChosen(client.name, query.config));
  const schema = configSchema(placement.folderKey);
  const git = findCheckout(host, placement.cwd);
  if (git) {
    const needsBranch = values.isolation === "worktree" && !values.branch;
    const branch = needsBranch ? await currentBranch(git).catch(() => undefined) : values.branch;
    return { schema, values: { ...values, branch } };
  }
  const { branch: _, isolation, ...properties } = schema.properties;
  return {
    schema: {
      ...schema,
      properties: { ...properties, ...(isolation && { isolation: { ...isolation, readOnly: true } }) },
    },
    values: configValues(placement, { ...values, isolation: "folder" }),
  };
}

export async function completeSessionConfig(
  host: Host,
  client: Client,
  { property, query = "", ...context }: ParamsOf<"sessionConfigCompletions">,
): Promise<Item[]> {
  if (isFolderKey(property)) return (await folders(host, query)).slice(0, MAX_FOLDERS);
  return property === "branch" ? branches(host, likelyPlacement(host, client, context).cwd, query) : [];
}

/** Once a session exists, VS Code sends its working directory along with the config that chose it. */
function likelyPlacement(host: Host, client: Client, { workingDirectory, config }: Query): Placement {
  const folder = folderKeyIn(config) ? undefined : workingDirectory;
  try {
    return placementOf(host, client, folder, config);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    return { cwd: scratchFolder(host), folderKey: folder === undefined ? folderKeyFor(client.name) : undefined };
  }
}

/** The current branch, then the others by their last commit, then remote ones. */
async function branches(host: Host, cwd: string, query: string): Promise<Item[]> {
  const git = findCheckout(host, cwd);
  if (!git) return [];
  const list = async (refs: string) =>
    (await git.run(["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", refs])).split("\n");
  const [current = "", local, remote] = await Promise.all([
    currentBranch(git),
    list("refs/heads"),
    list("refs/remotes"),
  ]);
  return [...new Set([current, ...local, ...remote])]
    .filter((name) => name && !name.endsWith("/HEAD") && contains(name, query))
    .slice(0, MAX_BRANCHES)
    .map((name) => ({ value: name, label: name }));
}

/** A path is completed from the file system. Other text is looked for in recent projects and the home folder. */
async function folders(host: Host, query: string): Promise<Item[]> {
  const scratch = scratchFolder(host);
  const path = expandHome(host, query);
  const found = isAbsolute(path)
    ? await foldersStarting(path)
    : [
        ...host.store.sessions.projects().filter((project) => contains(project, query) && existsSync(project)),
        ...(contains(basename(scratch), query) ? [scratch] : []),
        ...(await foldersStarting(homeFolder(host) + sep + query)),
      ];
  // VS Code filters the labels by the query again, so they hold the whole path.
  const labelOf = (folder: string) => (query.startsWith("~") ? folder.replace(homeFolder(host), "~") : folder);
  return [...new Set(found)].map((value) => ({
    value,
    label: labelOf(value),
    description: value === scratch ? "The scratch folder" : undefined,
  }));
}

async function foldersStarting(path: string): Promise<string[]> {
  const isWhole = path.endsWith(sep) || path.endsWith("/");
  const [parent, start] = isWhole ? [path, ""] : [dirname(path), basename(path).toLowerCase()];
  const entries = await readdir(parent, { withFileTypes: true }).catch(() => undefined);
  if (!entries) return [];
  const names = entries
    .filter((entry) => entry.isDirectory() && entry.name.toLowerCase().startsWith(start))
    .map(({ name }) => name)
    .filter((name) => start.startsWith(".") || !name.startsWith("."));
  return names.toSorted().map((name) => join(parent, name));
}

const contains = (text: string, query: string): boolean => text.toLowerCase().includes(query.toLowerCase());
