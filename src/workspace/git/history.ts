// Reading a repository's history as git prints it. Plumbing ignores the config that reshapes `log` and `show`.
import { invalid } from "../../protocol/errors.ts";
import type { ByteWindow } from "../byte-window.ts";
import { commitOf } from "./commits.ts";
import type { Git } from "./git.ts";

export const HISTORY_VIEWS = ["log", "stat", "diff", "file", "blame"] as const;

type HistoryView = (typeof HISTORY_VIEWS)[number];

/** A commit, or the commits that `tip` has and `base` lacks. Only ids, so that nothing typed reaches git as an option. */
export interface Revision {
  base?: string;
  tip: string;
}

const WITH_MESSAGE = ["--pretty=medium", "--date=iso"];

/** Takes `name`, `base..tip` or `base...tip`. An empty side is HEAD. */
export async function resolveRevision(git: Git, typed: string): Promise<Revision> {
  const idOf = async (name: string): Promise<string> => {
    const id = await commitOf(git, name || "HEAD");
    if (!id) throw invalid(`This repository has no commit ${JSON.stringify(name || "HEAD")}.`);
    return id;
  };
  const [, base, tip = typed] = /^(.*?)\.{2,3}(.*)$/s.exec(typed) ?? [];
  return { base: base === undefined ? undefined : await idOf(base), tip: await idOf(tip) };
}

export const spelling = ({ base, tip }: Revision): string => (base ? `${base}..${tip}` : tip);

/** `path` is from the repository's root. */
export async function readHistory(
  git: Git,
  view: HistoryView,
  revision: Revision,
  { path, window }: { path?: string; window: ByteWindow },
): Promise<Buffer> {
  const paths = ["--", ...(path ? [path] : [])];
  const read = (...args: string[]) => git.bytes(args, { window });
  switch (view) {
    case "log":
      return read("rev-list", ...WITH_MESSAGE, spelling(revision), ...paths);
    case "stat":
    case "diff": {
      const form = view === "stat" ? ["--numstat", "--summary"] : ["--patch"];
      return read("diff-tree", "-r", "--find-renames", ...form, ...(await compared(git, revision)), ...paths);
    }
    case "file":
      return read("cat-file", "-p", `${revision.tip}:${path ?? ""}`);
    case "blame":
      if (!path) throw invalid("Give the path of the file to blame.");
      return read("blame", "--no-textconv", spelling(revision), ...paths);
  }
}

/** A range starts where its sides forked, so that what `base` has gained since does not show as undone. */
async function compared(git: Git, { base, tip }: Revision): Promise<string[]> {
  if (!base) return [...WITH_MESSAGE, "--always", "--root", "--diff-merges=first-parent", tip];
  return [(await git.find(["merge-base", base, tip])) ?? base, tip];
}
