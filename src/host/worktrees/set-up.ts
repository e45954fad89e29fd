// The command that readies a fresh worktree. It runs in a turn, where its output can be shown.
import { stripVTControlCharacters } from "node:util";
import type { ChatId } from "../../protocol/identity.ts";
import type { Site } from "../../store/records.ts";
import { within } from "../clock.ts";
import { isTrusted } from "../folders.ts";
import type { Host } from "../host.ts";
import { remark } from "../turns.ts";
import { preparationFor, siteAt, updateSite } from "./sites.ts";

const DEFAULT_SECONDS = 600;
const OUTPUT_CHARACTERS = 4000;

/** A command that fails is shown, and the turn goes on. One that is cut off runs again before the next turn. */
export async function setUp(host: Host, chat: ChatId, path: string, stopped: AbortSignal): Promise<void> {
  const site = siteAt(host, path);
  if (stopped.aborted || !site.needsSetUp) return;
  host.ledger.transact(() => {
    for (const note of site.notes) remark(host, chat, note);
    updateSite(host, path, { notes: [] });
  });

  const { setUp: command, setUpSeconds = DEFAULT_SECONDS } = preparationFor(host, site.project);
  if (command && isTrusted(host, site.project)) {
    remark(host, chat, `Setting up the worktree: ${command}`);
    const outcome = await run(host, site, { command, seconds: setUpSeconds, signal: stopped });
    if (stopped.aborted) return;
    remark(host, chat, outcome);
  } else if (command) {
    remark(host, chat, `The set-up command was not run, since ${site.project} is not trusted. See \`hostler trust\`.`);
  }
  updateSite(host, path, { needsSetUp: false });
}

async function run(
  host: Host,
  { worktree }: Site,
  { command, seconds, signal }: { command: string; seconds: number; signal: AbortSignal },
): Promise<string> {
  const env = { ...host.options.env, HOSTLER_SOURCE: worktree.source };
  const [shell, flag] = process.platform === "win32" ? ["powershell.exe", "-Command"] : ["/bin/sh", "-c"];
  const running = host.options.supervisor.spawn(shell, [flag, command], { cwd: worktree.path, env, signal });
  const { child } = running;
  let output = "";
  child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-OUTPUT_CHARACTERS)));
  }

  const ended = running.exited.then(({ message }) => {
    if (child.exitCode === 0) return "finished.";
    return child.pid && child.exitCode ? `failed with exit code ${child.exitCode}.` : `failed: ${message}`;
  });
  const ending = await within(host.clock, seconds * 1000, ended, () => `was ended after ${seconds} seconds.`);
  await running.kill();
  return `The set-up command ${ending}\n${stripVTControlCharacters(output).trim()}`.trim();
}
