import type { ChildProcessWithoutNullStreams, StdioOptions } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import crossSpawn from "cross-spawn";

interface Place {
  cwd: string;
  env: Record<string, string>;
  /** Descriptors of the host's that the child would otherwise inherit. */
  withheld: number[];
}

export function startPiped(
  command: string,
  args: string[],
  { withheld, ...place }: Place,
): ChildProcessWithoutNullStreams {
  // Node can neither mark a descriptor close-on-exec nor close one in the child, but it can put another in its place.
  const cover = withheld.length > 0 ? openSync(devNull, "r") : undefined;
  const stdio: StdioOptions = Array.from({ length: Math.max(2, ...withheld) + 1 }, (_, fd) =>
    fd <= 2 ? "pipe" : withheld.includes(fd) ? cover : "ignore",
  );
  try {
    // A session of its own shields it from the terminal's Ctrl-C, and lets its orphans be traced to it.
    // On Windows, detaching would open a console instead.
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
