import type { ChildProcessWithoutNullStreams, SpawnOptions, StdioOptions } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import crossSpawn from "cross-spawn";

/** Descriptors belong to the process, so every host that is embedded in it shares this. */
const INHERITABLE = new Set<{ fd: number }>();

/** Keeps a file that a library has left inheritable from all that is started here, until the result is called. */
export function withhold(descriptor: { fd: number }): () => void {
  INHERITABLE.add(descriptor);
  return () => void INHERITABLE.delete(descriptor);
}

export function startPiped(
  command: string,
  args: string[],
  place: Pick<SpawnOptions, "cwd" | "env">,
): ChildProcessWithoutNullStreams {
  const withheld = Array.from(INHERITABLE, ({ fd }) => fd);
  // Node can neither mark a descriptor close-on-exec nor close one in the child, but it can put another in its place.
  const cover = withheld.length > 0 ? openSync(devNull, "r") : undefined;
  const stdio: StdioOptions = Array.from({ length: Math.max(2, ...withheld) + 1 }, (_, fd) =>
    fd <= 2 ? "pipe" : withheld.includes(fd) ? cover : "ignore",
  );
  try {
    // In a session of its own it gets no Ctrl-C from the host's terminal, cannot prompt there, and its orphans can be
    // traced to it. On Windows, detaching would open a console instead.
    const child = crossSpawn(command, args, {
      ...place,
      stdio,
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    if (child.stdin) return child as ChildProcessWithoutNullStreams;
    child.on("error", () => {
      // It repeats what is thrown here.
    });
    throw new Error("too many files are open");
  } finally {
    if (cover !== undefined) closeSync(cover);
  }
}
