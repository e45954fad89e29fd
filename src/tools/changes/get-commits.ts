import { isAbsolute, relative } from "node:path";
import * as z from "zod";
import { placeAt } from "../../host/changes/ranges.ts";
import { gitEnvironment } from "../../host/folders.ts";
import { invalid } from "../../protocol/errors.ts";
import { Git } from "../../workspace/git/git.ts";
import { HISTORY_VIEWS, readHistory, resolveRevision, spelling } from "../../workspace/git/history.ts";
import { repositoryPath, sameCallCursor } from "../input.ts";
import { PAGE_BYTES, textThatFits } from "../result-size.ts";
import { defineTool } from "../tool.ts";

/** It holds commit ids, so its pages agree however the branches move. */
const CURSOR = /^([0-9a-f.]+)@(\d{1,15})$/;

export const getCommits = defineTool({
  name: "get_commits",
  title: "Read git history",
  description:
    "Read your repository's history, as git log, show, diff and blame do. It works at every permission level.",
  input: z.strictObject({
    revision: z
      .string()
      .max(500)
      .optional()
      .describe("A commit, branch or tag, or a range such as main..topic or HEAD~3..HEAD. The default is HEAD."),
    show: z
      .enum(HISTORY_VIEWS)
      .optional()
      .describe(
        "log (default) lists commits; stat and diff give what the commit or range changed; file gives path there.",
      ),
    path: repositoryPath,
    cursor: sameCallCursor,
  }),
  plan: () => ({ act: () => ({}) }),
  async follow({ host, caller, signal }, _, { revision: typed = "HEAD", show = "log", path, cursor }) {
    const [, pinned, offset = 0] = CURSOR.exec(cursor ?? "") ?? [];
    if (cursor && !pinned) throw invalid("That cursor did not come from get_commits. Start again without one.");
    const { folder } = placeAt(host, caller().id).git;
    // Even in a trusted project: reading must run none of the repository's programs.
    const git = new Git(folder, { env: gitEnvironment(host), trusted: false, signal });
    const revision = await resolveRevision(git, pinned ?? typed);
    const start = Number(offset);
    const read = await readHistory(git, show, revision, {
      path: path && isAbsolute(path) ? relative(folder, path) : path,
      // One byte more tells whether this is the last page.
      window: { start, length: PAGE_BYTES + 1 },
    });
    const cursorAfter = (bytes: number) => (bytes < read.length ? `${spelling(revision)}@${start + bytes}` : undefined);
    return textThatFits({ data: read.subarray(0, PAGE_BYTES), cursorAfter }, (text) => ({ text }));
  },
});
