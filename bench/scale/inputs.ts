// What people bring: repositories, and transcripts of an agent's own CLI.
import { join } from "node:path";
import { type Sandbox, writeFile } from "../../test/support/host/sandbox.ts";
import type { Prose } from "./prose.ts";

const FILES_PER_FOLDER = 100;

export function sourceFiles(prose: Prose, count: number): Record<string, string> {
  const text = () => Array.from({ length: 10 }, () => `${prose.words(6)}\n`).join("");
  const name = (index: number) => `src/${Math.floor(index / FILES_PER_FOLDER)}/${index}.txt`;
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), text()]));
}

/** Rewrites the first `count` of a repository's `sourceFiles`. */
export function editFiles(folder: string, prose: Prose, count: number): void {
  for (const [name, text] of Object.entries(sourceFiles(prose, count))) writeFile(join(folder, name), text);
}

/** In Claude Code's format. Each turn runs one command. Returns the params of its import. */
export function writeTranscript(sandbox: Sandbox, prose: Prose, turns: number, cwd = sandbox.home) {
  const lines: string[] = [];
  let parentUuid: string | null = null;
  const add = (type: string, content: unknown) => {
    const [uuid, timestamp] = [prose.uuid(), new Date(Date.now() - 3600_000 + lines.length).toISOString()];
    lines.push(JSON.stringify({ type, uuid, parentUuid, cwd, timestamp, message: { content } }));
    parentUuid = uuid;
  };
  for (let turn = 0; turn < turns; turn++) {
    add("user", prose.words(10));
    add("assistant", [{ type: "tool_use", id: `call-${turn}`, name: "Bash", input: { command: prose.words(4) } }]);
    add("user", [{ type: "tool_result", tool_use_id: `call-${turn}`, content: prose.words(50) }]);
    add("assistant", [{ type: "text", text: prose.words(30) }]);
  }
  const file = join(sandbox.home, ".claude/projects/bench", `${crypto.randomUUID()}.jsonl`);
  writeFile(file, `${lines.join("\n")}\n`);
  return { provider: "claude", file };
}
