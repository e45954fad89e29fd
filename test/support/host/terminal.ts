// The built `hostler` command in a real pseudo-terminal.
import { EventEmitter, once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { spawn } from "@lydell/node-pty";
import { onTestFailed, onTestFinished } from "vitest";
import { builtCli } from "./command.ts";

/** Runs a shell line in which `hostler` is the built command. It is killed if it outlasts the test. */
export function inTerminal(line: string, { cwd, env }: { cwd: string; env: Record<string, string> }) {
  const script = `hostler() { exec "$NODE" "$CLI" "$@"; }; ${line}`;
  const pty = spawn("/bin/sh", ["-c", script], {
    cols: 100,
    rows: 30,
    cwd,
    env: { ...env, TERM: "xterm-256color", NODE: process.execPath, CLI: builtCli() },
  });
  const changes = new EventEmitter();
  let raw = "";
  let seen = 0;
  let isOver = false;
  pty.onData((data) => changes.emit("change", (raw += data)));
  const exited = new Promise<number>((resolve) =>
    pty.onExit(({ exitCode, signal }) => {
      isOver = true;
      changes.emit("change");
      resolve(signal ? 128 + signal : exitCode);
    }),
  );
  onTestFinished(async () => {
    if (!isOver) pty.kill("SIGKILL");
    await exited;
  });

  const text = () => stripVTControlCharacters(raw).replaceAll("\r\n", "\n");
  onTestFailed(() => console.error(text()));
  return {
    exited,
    text,
    raw: () => raw,
    type: (keys: string) => pty.write(keys),
    /** Waits for a match that comes after the last one. */
    async shows(pattern: RegExp): Promise<RegExpExecArray> {
      for (;;) {
        const match = pattern.exec(text().slice(seen));
        if (match) {
          seen += match.index + match[0].length;
          return match;
        }
        if (isOver) throw new Error(`It ended without showing ${pattern}:\n${text()}`);
        await once(changes, "change");
      }
    },
  };
}
