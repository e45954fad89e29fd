import { expect, test } from "vitest";
import { Shell } from "../../../src/workspace/terminals/shell.ts";
import { tempFolder } from "../temp-folder.ts";

/** Types a line into a shell that is paused from the start, and never resumed. */
function runPaused(line: string, env: Record<string, string> = {}): Promise<{ output: string; exitCode: number }> {
  return new Promise((resolve) => {
    let output = "";
    const shell = new Shell({
      cwd: tempFolder(),
      cols: 80,
      rows: 24,
      env: { PATH: process.env.PATH!, ...env },
      supervisor: { track: () => ({ env: {}, kill: async () => {} }) },
      onOutput: (text) => (output += text),
      onExit: (exitCode) => resolve({ output, exitCode }),
    });
    shell.pause();
    shell.write(`${line}\r`);
  });
}

test("output that is still unread when the shell exits comes first, and whole", async () => {
  const { output, exitCode } = await runPaused("seq -f %g€ 800; exit 7");
  expect(output).toContain(Array.from({ length: 800 }, (_, index) => `${index + 1}€\r\n`).join(""));
  expect(exitCode).toBe(7);
});

test("a death by signal is no success", async () => {
  expect((await runPaused("kill -9 $$")).exitCode).toBe(137);
});

test("it does without a SHELL that names no program, and is not told of the host's own terminal", async () => {
  const { output } = await runPaused('echo "[$0 $TMUX]"; exit', { SHELL: "/no/such/shell", TMUX: "outer" });
  expect(output).toContain("[/bin/sh ]");
});
