// What each permission level lets a runtime's own tools do. The same for every agent.
import { isAbsolute, relative, sep } from "node:path";
import { isInside } from "../config/is-inside.ts";
import type { ToolUse } from "../agents/events.ts";
import { Choice } from "../protocol/extensions.ts";
import type { SessionId } from "../protocol/identity.ts";
import type { Session } from "../store/records.ts";
import type { WiderChoice } from "./confirmations.ts";
import { landingPlace } from "./folders.ts";
import type { Host } from "./host.ts";
import { readsPrivateData } from "./private-reads.ts";
import { levelOf } from "./session-config.ts";

export type Verdict = "allow" | "ask" | "refuse";

interface Allowance {
  /** As it is kept in `Session.allowed`. */
  key: string;
  label: string;
}

/** Whoever can write in these can run commands, through a hook or a setting. */
const CONTROL_PATH =
  /(^|\/)(\.(git|claude|codex|opencode|mcp\.json)|opencode\.jsonc?|\.github\/(hooks|copilot|agents|extensions|mcp\.json|lsp\.json))(\/|$)/i;

export const isFreeRead = (host: Host, { cwd }: Session, { effect }: ToolUse): boolean =>
  effect.kind === "read" && !readsPrivateData(host, cwd, effect);

export function judge(host: Host, session: Session, use: ToolUse): Verdict {
  const level = levelOf(session);
  const { kind } = use.effect;
  if (level === "full" || isFreeRead(host, session, use)) return "allow";
  if (level === "read-only" && kind !== "network") return "refuse";
  if (level === "edits" && isOrdinaryEdit(session, use)) return "allow";
  return session.allowed.includes(allowanceFor(session, use).key) ? "allow" : "ask";
}

/** What "allow for this session" would cover: never more than the person was shown. */
export function allowanceFor(session: Session, use: ToolUse): Allowance {
  const { effect } = use;
  if (effect.kind === "command") {
    return { key: `command:${effect.command}`, label: "Allow this command in this session" };
  }
  if (effect.kind === "read") {
    const key = `read:${JSON.stringify([effect.paths ?? [], effect.searched ?? []])}`;
    return { key, label: "Allow reading these files in this session" };
  }
  if (isOrdinaryEdit(session, use)) return { key: "edits", label: "Allow edits in this folder in this session" };
  if (effect.kind === "write") {
    return { key: `write:${JSON.stringify(effect.paths)}`, label: "Allow writing these files in this session" };
  }
  return { key: `tool:${use.name}`, label: `Allow ${use.name} in this session` };
}

export function sessionChoice({ ledger }: Host, id: SessionId, { key, label }: Allowance): WiderChoice {
  const grant = () => ledger.updateSession(id, { allowed: [...new Set([...ledger.session(id).allowed, key])] });
  return { id: Choice.allowSession, label, grant };
}

function isOrdinaryEdit({ cwd }: Session, { effect }: ToolUse): boolean {
  return effect.kind === "write" && effect.paths.length > 0 && effect.paths.every((path) => isOrdinaryFile(cwd, path));
}

function isOrdinaryFile(cwd: string, path: string): boolean {
  // Runtimes differ on what these mean: `..` after a link, and a leading `~`.
  if (path.startsWith("~") || path.split(/[\\/]/).includes("..")) return false;
  try {
    const place = landingPlace(isAbsolute(path) ? path : cwd + sep + path);
    return isInside(cwd, place) && !CONTROL_PATH.test(relative(cwd, place).replaceAll(sep, "/"));
  } catch {
    return false; // a path that cannot be followed is for a person to judge
  }
}
