// A session's config: its permission level, and the choices of where it works.
import type { ActionOf, ActionOrigin } from "../protocol/actions.ts";
import { invalid } from "../protocol/errors.ts";
import { PERMISSION_LEVELS, type PermissionLevel } from "../protocol/extensions.ts";
import type { SessionId } from "../protocol/identity.ts";
import type { ConfigProperty, ConfigSchema, JsonObject } from "../protocol/state.ts";
import type { Move, Session } from "../store/records.ts";
import { existingFolder, expandHome, pathOf, projectOf, scratchFolder } from "./folders.ts";
import type { Host } from "./host.ts";
import { relocateSession } from "./worktrees/relocate.ts";
import { checkoutAround } from "./worktrees/start.ts";

const DEFAULT_LEVEL: PermissionLevel = "ask";

/** VS Code shows only keys that it knows, and `checkoutBranch` is the one that it shows as a plain list to search. */
const FOLDER_KEYS = ["folder", "checkoutBranch"] as const;
export type FolderKey = (typeof FOLDER_KEYS)[number];

const LEVEL: ConfigProperty = {
  type: "string",
  title: "Permissions",
  enum: [...PERMISSION_LEVELS],
  enumLabels: ["Read only", "Ask", "Edit files", "Full access"],
  enumDescriptions: [
    "Changes nothing.",
    "Asks before it writes or runs a command.",
    "Writes in this folder, and asks for the rest.",
    "Writes, runs commands and delegates without asking.",
  ],
  default: DEFAULT_LEVEL,
  sessionMutable: true,
};

const PROPERTIES = {
  permissionLevel: LEVEL,
  permissionMode: { ...LEVEL, description: "The same as permissionLevel, under the key that VS Code shows." },
  isolation: {
    type: "string",
    title: "Isolation",
    enum: ["folder", "worktree"],
    enumLabels: ["Folder", "Worktree"],
    enumDescriptions: ["Works in the folder itself.", "Works in a git worktree and on a branch of its own."],
    default: "folder",
  },
  branch: {
    type: "string",
    title: "Base branch",
    description: "The branch or commit that a worktree starts from.",
    enumDynamic: true,
  },
} satisfies Record<string, ConfigProperty>;

const FOLDER: ConfigProperty = {
  type: "string",
  title: "Folder",
  description: "The folder that the agent works in. Type a path to find others.",
  enumDynamic: true,
  // Attached by a setting, VS Code shows no choice until the session has begun.
  sessionMutable: true,
};

/** Where a session is to work, as its config has it. */
export interface Placement {
  cwd: string;
  /** Set if the client sent no folder, so that the config holds it. */
  folderKey?: FolderKey;
}

const isVsCode = (clientName = ""): boolean => clientName.startsWith("vscode");

export const folderKeyFor = (clientName?: string): FolderKey => (isVsCode(clientName) ? "checkoutBranch" : "folder");

/** Where the level's two keys differ, the one that this client shows holds the person's choice. */
export function asChosen(clientName: string | undefined, config: JsonObject = {}): JsonObject {
  const mode = PERMISSION_LEVELS.find((level) => level === config.permissionMode);
  const isChosen = mode && (isVsCode(clientName) || config.permissionLevel === undefined);
  return isChosen ? { ...config, permissionLevel: mode } : config;
}

export const folderKeyIn = (config: JsonObject = {}): FolderKey | undefined =>
  FOLDER_KEYS.find((key) => config[key] !== undefined);

export const isFolderKey = (key: string): boolean => FOLDER_KEYS.some((each) => each === key);

export const configSchema = (folderKey: FolderKey | undefined): ConfigSchema => ({
  type: "object",
  properties: { ...(folderKey && { [folderKey]: FOLDER }), ...PROPERTIES },
});

/** The folder that a config names. The default is the scratch folder, which need not exist yet. */
export function folderIn(host: Host, config: JsonObject = {}): string {
  const key = folderKeyIn(config);
  const spelling = key && expandHome(host, parseText(key, config[key]) ?? "");
  return !spelling || pathOf(spelling) === scratchFolder(host) ? scratchFolder(host) : existingFolder(spelling);
}

/** Fills in the defaults, and drops the keys that clients send for other hosts. */
export function configValues({ cwd, folderKey }: Placement, config: JsonObject = {}) {
  const isolation = parseIsolation(config.isolation ?? "folder");
  const branch = isolation === "worktree" ? parseText("branch", config.branch) : undefined;
  const permissionLevel = parseLevel(config.permissionLevel ?? DEFAULT_LEVEL);
  return {
    permissionLevel,
    permissionMode: permissionLevel,
    isolation,
    ...(branch ? { branch } : {}),
    ...(folderKey && { [folderKey]: cwd }),
  };
}

/** What must happen before a session's first turn. Even a move to where it is says where that is. */
export function firstMove(host: Host, placement: Placement, config: JsonObject | undefined): Move | undefined {
  const { cwd, folderKey } = placement;
  const { isolation, branch } = configValues(placement, config);
  if (isolation === "folder") return folderKey && { cwd };
  checkoutAround(host, cwd);
  return { cwd, worktree: { start: { kind: "base", base: branch } } };
}

/**
 * The echo holds the session's own keys, whole: a client's other defaults change nothing, even with `replace`.
 * VS Code pushes its `isolation` before every message, so once a session has begun that is passed over.
 * A folder that is then sent by itself is a person's choice, and the default chat moves there before its next turn.
 */
export function changeConfig(
  host: Host,
  session: Session,
  action: ActionOf<"session/configChanged">,
  origin: ActionOrigin,
): void {
  const { ledger } = host;
  refuseOtherMachine(host, action.config.machine);
  const old = session.state.config?.values ?? {};
  const folderKey = folderKeyIn(old);
  const wanted = { ...old, ...action.config };
  const { permissionLevel, permissionMode } = configValues(session, wanted);
  let config: JsonObject = { ...old, permissionLevel, permissionMode };
  if (!session.listed) {
    const cwd = folderKey && folderKeyIn(action.config) ? folderIn(host, action.config) : session.cwd;
    ledger.updateSession(session.id, { move: firstMove(host, { cwd, folderKey }, wanted) });
    relocateSession(host, session.id, { cwd, project: projectOf(cwd) });
    config = configValues({ cwd, folderKey }, wanted);
  } else if (folderKey && Object.keys(action.config).every(isFolderKey) && folderKeyIn(action.config)) {
    const cwd = folderIn(host, action.config);
    if (cwd !== old[folderKey]) ledger.updateChat(session.defaultChat, { move: { cwd } });
    config[folderKey] = cwd;
  }
  ledger.applyToSession(session.id, { ...action, config }, origin);
  host.confirmations.review();
}

/** Passing it over would leave the person to think that the work runs there. */
function refuseOtherMachine({ fleet }: Host, machine: unknown): void {
  if (typeof machine !== "string" || !fleet || fleet.answersTo(machine)) return;
  throw invalid(`A session stays on the machine on which it was created. Start a new one on ${machine}.`);
}

/** Keeps the config true of a session that has moved to `folder`, or to a worktree of it. */
export function showWorkspace(host: Host, id: SessionId, folder: string): void {
  const { state, worktree } = host.ledger.session(id);
  const values = state.config?.values ?? {};
  const isolation = worktree ? "worktree" : "folder";
  const wanted = { ...values, isolation, branch: worktree?.baseBranch ?? worktree?.startCommit };
  const config = configValues({ cwd: folder, folderKey: folderKeyIn(values) }, wanted);
  host.ledger.applyToSession(id, { type: "session/configChanged", config, replace: true });
}

export function levelOf({ state }: Session): PermissionLevel {
  return PERMISSION_LEVELS.find((level) => level === state.config?.values.permissionLevel) ?? DEFAULT_LEVEL;
}

function parseLevel(value: unknown): PermissionLevel {
  const level = PERMISSION_LEVELS.find((each) => each === value);
  if (!level) throw invalid(`permissionLevel must be one of: ${PERMISSION_LEVELS.join(", ")}.`);
  return level;
}

function parseIsolation(value: unknown): "folder" | "worktree" {
  if (value === "folder" || value === "worktree") return value;
  throw invalid(`isolation must be "folder" or "worktree".`);
}

function parseText(key: string, value: unknown): string | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  if (typeof value === "string" && value.length <= 4096 && !value.includes("\0")) return value;
  throw invalid(`${key} must be text, of at most 4096 characters.`);
}
