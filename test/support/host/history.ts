// Conversations with a past, for the tests of search, usage, export and backup.
import { renameSync, rmSync } from "node:fs";
import { Database } from "../../../src/store/database.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import type { TestChat } from "./chat.ts";
import type { scriptedHost } from "./scripted-host.ts";

export type ScriptedHost = Awaited<ReturnType<typeof scriptedHost>>;

export async function exchange(
  host: ScriptedHost,
  chat: TestChat,
  message: string,
  reply = "Done.",
  spent?: [tokens: number, costUsd?: number],
): Promise<string> {
  const turnId = await chat.start(message);
  const turn = await host.turn(message);
  if (spent) turn.spend(...spent);
  turn.end(reply);
  await chat.ended(turnId);
  return turnId;
}

/** Runs a command that must succeed, with `--json`. */
export async function jsonOf(host: ScriptedHost, command: string, ...args: string[]) {
  const { code, stdout, stderr } = await host.run([command, "--json", ...args]);
  if (code !== 0) throw new Error(`hostler ${command} failed: ${stderr}`);
  return JSON.parse(stdout);
}

/** Writes to `target` only what the first format could hold of the database in `source`. */
export function copyAsFormatOne(source: string, target: string): void {
  const draft = `${target}.draft`;
  const old = new Database(draft, MIGRATIONS.slice(0, 1));
  old.run("ATTACH ? AS source", source);
  old.transaction(() => {
    for (const table of old.values("SELECT name FROM main.sqlite_schema WHERE type = 'table'")) {
      old.run(`INSERT INTO main.${table} SELECT * FROM source.${table}`);
    }
  });
  old.run("DETACH source");
  old.close();
  renameSync(draft, target);
  for (const end of ["-wal", "-shm"]) rmSync(draft + end, { force: true });
}
