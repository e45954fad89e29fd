import * as z from "zod";
import { sessionOf, titleOf } from "../../host/targets.ts";
import { newName } from "../../host/worktrees/sites.ts";
import { checkoutAround } from "../../host/worktrees/start.ts";
import { invalid } from "../../protocol/errors.ts";
import { defineTool } from "../tool.ts";
import { planMove } from "./move.ts";

export const isolateSession = defineTool({
  name: "isolate_session",
  title: "Move to a worktree",
  description: "Move this chat to a new git worktree, with a copy of your uncommitted edits, when this turn ends.",
  input: z.strictObject({}),
  actsOnce: true,
  plan(context) {
    const { host, caller } = context;
    const { cwd, worktree } = sessionOf(host, caller());
    if (worktree) throw invalid(`This chat already works in a worktree of its own, ${worktree.path}.`);
    checkoutAround(host, cwd);
    return planMove(context, { cwd, worktree: { name: newName(titleOf(host, caller())), start: { kind: "current" } } });
  },
});
