// What a session has loaded, with the person's choices about it, and how AHP shows the two.
import { pathToFileURL } from "node:url";
import type { LoadedItem, LoadedMcpServer, SwitchedOff } from "../../agents/loaded.ts";
import type { Customization, Enablement } from "../../protocol/state.ts";
import { clip } from "../text.ts";

const MAX_ITEMS_OF_A_KIND = 500;
const MAX_TEXT_LENGTH = 1000;
/** VS Code knows that there is no file to open behind this scheme. */
const NO_FILE = "agent-discovery:/";

const DIRECTORIES = [
  { kind: "skill", contents: "skill", name: "Skills" },
  { kind: "command", contents: "prompt", name: "Commands" },
  { kind: "instructions", contents: "rule", name: "Instructions" },
] as const;

interface Choice {
  enablement?: Enablement[];
  /** Of an MCP server: the person has stopped it, and it stays so until they start it. */
  isHeld?: boolean;
}

export type Entry = LoadedItem & Choice;
export type ServerEntry = LoadedMcpServer & Choice;

export function idOf(item: LoadedItem): string {
  const key = item.kind === "instructions" ? (item.path ?? item.name) : item.name;
  return `${item.kind}:${key}`;
}

export const isEnabled = ({ enablement }: Choice): boolean => enablement?.[0]?.enabled ?? true;
export const isOff = (entry: Choice): boolean => !isEnabled(entry) || entry.isHeld === true;

export function switchedOff(entries: Entry[]): SwitchedOff | undefined {
  const off = entries.filter(isOff);
  const names = (kind: Entry["kind"]) => off.filter((entry) => entry.kind === kind).map(({ name }) => name);
  return off.length > 0 ? { skills: names("skill"), mcpServers: names("mcpServer") } : undefined;
}

/** Bounded, and with each id once: the text comes from a repository that anybody may have written. */
export function tidy(items: LoadedItem[]): LoadedItem[] {
  const counts = { skill: 0, command: 0, instructions: 0, mcpServer: 0 };
  const kept = new Map<string, LoadedItem>();
  for (const item of items) {
    const id = idOf(item);
    if (!item.name || id.length > MAX_TEXT_LENGTH || kept.has(id)) continue;
    if (++counts[item.kind] <= MAX_ITEMS_OF_A_KIND) kept.set(id, clipped(item));
  }
  return [...kept.values()];
}

/**
 * Takes a runtime's report. It does not list what it was told to leave out, so those entries stay. `leftOut` is what
 * the reporting conversation was opened without, which may have been switched on since.
 */
export function merge(entries: Entry[], items: LoadedItem[], leftOut: SwitchedOff | undefined): Entry[] {
  const missing = new Map(entries.map((entry) => [idOf(entry), entry]));
  const reported = items.map((item): Entry => {
    const { enablement, isHeld } = missing.get(idOf(item)) ?? {};
    missing.delete(idOf(item));
    return { ...item, enablement, isHeld };
  });
  const wasLeftOut = ({ kind, name }: Entry) =>
    (kind === "skill" && leftOut?.skills.includes(name)) ||
    (kind === "mcpServer" && leftOut?.mcpServers.includes(name));
  const kept = [...missing.values()].filter((entry) => isOff(entry) || wasLeftOut(entry));
  return [...reported, ...kept.map((entry) => (isOff(entry) ? atRest(entry) : entry))];
}

/** A server does not outlive its runtime. Its last error is still worth seeing. */
export function atRest(entry: Entry): Entry {
  if (entry.kind !== "mcpServer" || (entry.state === "error" && !isOff(entry))) return entry;
  return { ...entry, state: "stopped" };
}

export function describe(entries: Entry[]): Customization[] {
  const directories = DIRECTORIES.flatMap(({ kind, contents, name }): Customization[] => {
    const children = entries.filter((entry) => entry.kind === kind).map((entry) => describeChild(entry, contents));
    const directory = { id: kind, uri: NO_FILE + kind, name, type: "directory", contents };
    return children.length > 0 ? [{ ...directory, enabled: true, writable: false, children }] : [];
  });
  return [...directories, ...entries.flatMap((entry) => (entry.kind === "mcpServer" ? describeServer(entry) : []))];
}

function describeChild(entry: Entry, type: string): Customization {
  const child = { ...identify(entry), type, enabled: isEnabled(entry) };
  if (entry.kind !== "skill" && entry.kind !== "command") return child;
  return { ...child, description: entry.description || undefined, disableUserInvocation: entry.modelOnly || undefined };
}

function describeServer(entry: ServerEntry): Customization {
  const { state: kind, error: message = "The server failed, and the agent did not say why.", enablement } = entry;
  return {
    ...identify(entry),
    type: "mcpServer",
    state: kind === "error" ? { kind, error: { errorType: "mcpServer", message } } : { kind },
    enablement: enablement?.length ? enablement : undefined,
  };
}

function identify(entry: Entry): Pick<Customization, "id" | "uri" | "name"> {
  const { kind, name } = entry;
  const path = "path" in entry ? entry.path : undefined;
  const uri = path
    ? pathToFileURL(path).href
    : `${NO_FILE}${kind}/${encodeURIComponent(name.replace(/\p{Cs}/gu, "?"))}`;
  return { id: idOf(entry), uri, name };
}

function clipped(item: LoadedItem): LoadedItem {
  const short = (text: string | undefined) => (text ? clip(text, MAX_TEXT_LENGTH) : undefined);
  if (item.kind === "mcpServer") return { ...item, error: short(item.error) };
  if (item.kind === "instructions") return item;
  return { ...item, description: short(item.description), argumentHint: short(item.argumentHint) };
}
