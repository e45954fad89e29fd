// How ids, amounts and commands are written for people.
import type { Spending } from "../client/index.ts";
import type { HostOptions } from "./connection.ts";

const SHORT_ID_LENGTH = 8;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** What a person types to name a session, chat or task. Only a UUID's start is sure enough to be unique. */
export function shortId(uriOrId: string): string {
  const id = uriOrId.slice(uriOrId.lastIndexOf("/") + 1);
  return UUID.test(id) ? id.slice(0, SHORT_ID_LENGTH) : uriOrId;
}

export function formatTokens({ tokens }: Spending): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 999_950 ? `${(tokens / 1000).toFixed(1)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}

export function formatCost({ costUsd, costUnknown }: Spending): string {
  const known = `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
  if (!costUnknown) return known;
  return costUsd > 0 ? `${known} + unknown` : "unknown";
}

export function formatAge(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A command to paste into another shell, which reaches the same host as this one. It never holds a token. */
export function commandLine({ url, data }: HostOptions, ...words: string[]): string {
  const host = url ? ["--url", new URL(url).origin] : data ? ["--data", data] : [];
  return ["hostler", ...words, ...host].map(shellWord).join(" ");
}

function shellWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
