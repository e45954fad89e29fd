import * as z from "zod";
import { sessionOf, titleOf } from "../../host/targets.ts";
import { newName } from "../../host/worktrees/sites.ts";
import { checkoutAround } from "../../host/worktrees/start.ts";
import { invalid } from "../../protocol/errors.ts";
import { defineTool } from "../tool.ts";
import { resolveWorkspace } from "../workspace.ts";
import { planMove } from "./move.ts";

export const setWorkspace = defineTool({
  name: "set_workspace",
  title: "Move to another folder",
  description: "Move this chat to another folder when this turn ends.",
  input: z.strictObject({
    workspaceFolder: z.string().max(4096).describe("A folder's path or URI, or a known project's name."),
    isolation: z.boolean().optional().describe("Work in a new git worktree of it, from its last commit."),
  }),
  actsOnce: true,
  plan(context, { workspaceFolder, isolation }) {
    const { host, caller } = context;
    const own = sessionOf(host, caller());
    const cwd = resolveWorkspace(host, own, workspaceFolder);
    if (!isolation) {
      if (cwd === own.cwd) throw invalid(`This chat already works in ${cwd}.`);
      return planMove(context, { cwd });
    }
    checkoutAround(host, cwd);
    return planMove(context, { cwd, worktree: { name: newName(titleOf(host, caller())), start: { kind: "base" } } });
  },
});
