// OpenCode asks about a line only if it finds a command in it, and `cd` does not count: `> file` would run unasked at
// any level. So its shell is a script that first checks each line with the host, and then becomes the real shell.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { makeWorkFolder } from "../../../config/work-folder.ts";
import type { PermissionDecision } from "../../agent.ts";
import { GATE_COMMAND, openGate } from "../../process/gate.ts";
import type { ToolCallContext } from "../tool-calls.ts";
import { toolUseOf } from "../tool-use.ts";

/** OpenCode does not use these for its tool, whatever is configured. */
const REFUSED_SHELLS = ["fish", "nu"];

const SCRIPT = `#!/bin/sh
[ "$#" = 2 ] && [ "$1" = -c ] || exit 2
printf %s "$2" | ${GATE_COMMAND}
exec "$HOSTLER_GATE_SHELL" "$@"
`;

export interface GatedShell {
  /** For OpenCode's `shell` setting. */
  path: string;
  env: Record<string, string>;
  close(): Promise<void>;
}

export async function createGatedShell(
  shell: string,
  decide: (line: string) => Promise<PermissionDecision>,
): Promise<GatedShell> {
  const folder = await makeWorkFolder(tmpdir(), "hostler-shell");
  // OpenCode goes by the name, in parsing a line and in telling the model which shell it has.
  const path = join(folder, basename(shell));
  await writeFile(path, SCRIPT, { mode: 0o700 });
  const closing = new AbortController();
  return {
    path,
    env: { ...(await openGate(decide, closing.signal)), HOSTLER_GATE_SHELL: shell },
    close() {
      closing.abort();
      return rm(folder, { recursive: true, force: true });
    },
  };
}

/** The shell that OpenCode would have picked. */
export function realShell(configured: string | undefined, env: Record<string, string>): string {
  const names = [configured || env.SHELL, "bash"].flatMap((name) =>
    name && !REFUSED_SHELLS.includes(basename(name)) ? name : [],
  );
  const folders = (env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => resolve("/", folder, name))).find(existsSync) ?? "/bin/sh";
}

interface ShellCall {
  line: string;
  /** OpenCode has asked about it, and so runs it only if it was allowed. */
  isAsked?: boolean;
  subagentId?: string;
}

/** Decides on the lines that reach one session's shell, so that the host is asked about each exactly once. */
export class ShellLines {
  /** The running calls of the shell tool, by id. */
  readonly #calls = new Map<string, ShellCall>();
  /** Confirmed ahead, for the template of a slash command. */
  readonly #expected: string[] = [];
  readonly #context: ToolCallContext;

  constructor(context: ToolCallContext) {
    this.#context = context;
  }

  note(id: string, call: ShellCall): void {
    this.#calls.set(id, { ...this.#calls.get(id), ...call });
  }

  forget(id: string): void {
    this.#calls.delete(id);
  }

  /** Asks about a line that no tool call will show. If it is allowed, the shell runs it once without asking again. */
  async confirmAhead(line: string): Promise<PermissionDecision> {
    const decision = await this.#confirmAlone(line);
    if (decision.allowed) this.#expected.push(line);
    return decision;
  }

  async decide(line: string): Promise<PermissionDecision> {
    for (const [id, call] of this.#calls) {
      if (call.line !== line) continue;
      if (call.isAsked) return { allowed: true };
      // A second call with the same line gets a question of its own.
      this.#calls.delete(id);
      return this.#ask(id, call);
    }
    const index = this.#expected.indexOf(line);
    if (index < 0) return this.#confirmAlone(line);
    this.#expected.splice(index, 1);
    return { allowed: true };
  }

  async #confirmAlone(line: string): Promise<PermissionDecision> {
    const id = randomUUID();
    const decision = await this.#ask(id, { line });
    if (decision.allowed) {
      this.#context.emit({ type: "toolEnded", id, ok: true, output: "Its output goes to the agent." });
    }
    return decision;
  }

  #ask(toolCallId: string, { line, subagentId }: ShellCall): Promise<PermissionDecision> {
    const use = toolUseOf({ toolCallId, name: "bash", kind: "execute", rawInput: { command: line } });
    return this.#context.requestPermission({ ...use, subagentId });
  }
}
