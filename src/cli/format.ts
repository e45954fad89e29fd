// How folders, times and commands are written for people.
import { homedir } from "node:os";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { HostOptions } from "./connection.ts";

export function folderOf(uri: string, machine?: string): string {
  try {
    if (machine) return `${machine}:${decodeURIComponent(new URL(uri).pathname)}`;
    const path = fileURLToPath(uri);
    return `${path}${sep}`.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
  } catch {
    return uri; // of another platform, or not a file
  }
}

/** In this machine's time zone, unless one is given. */
export const formatTime = (time: string, timeZone?: string): string =>
  new Date(time)
    .toLocaleString("en-GB", {
      weekday: "short",
      day: "numeric",
      month: "short",
      year: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      timeZoneName: "short",
      timeZone,
    })
    .replaceAll(",", "");

/** A command to paste into another shell, which reaches the same host as this one. It never holds a token. */
export function commandLine({ url, data }: HostOptions, ...words: string[]): string {
  const host = url ? ["--url", new URL(url).origin] : data ? ["--data", data] : [];
  return ["hostler", ...words, ...host].map(shellWord).join(" ");
}

function shellWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
