import * as z from "zod";
import { isEmpty, merge, nothingToMerge, previewMerge } from "../../host/changes/merging.ts";
import { objectionTo } from "../../host/delegation/authority.ts";
import { levelOf } from "../../host/session-config.ts";
import { resolveTarget, sessionOf, titleOf } from "../../host/targets.ts";
import { invalid } from "../../protocol/errors.ts";
import { commitMessage } from "../../protocol/requests/changes.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { nameOf } from "../../workspace/changes/trees.ts";
import { describeChat } from "../describe.ts";
import { target } from "../input.ts";
import { defineTool } from "../tool.ts";

export const mergeSession = defineTool({
  name: "merge_session",
  title: "Merge a session's work",
  description:
    "Merge the work in a finished session's worktree, committed or not, into the branch that it started from. " +
    "If that would conflict, nothing changes and the files are named.",
  input: z.strictObject({
    session: target,
    message: commitMessage().optional().describe("For the commit. The default is the session's title."),
  }),
  async plan({ host, caller }, input) {
    const refuseReader = () => {
      if (levelOf(sessionOf(host, caller())) === "read-only") {
        throw invalid("A merge writes files, and this chat is read-only. The user can run `hostler merge`.");
      }
    };
    refuseReader();
    const source = resolveTarget(host, input.session);
    const { id } = source;
    // The preview names files, before any person has been asked.
    if (objectionTo(host, caller(), "merge_session", { kind: "read", target: source })) {
      throw invalid("That session is outside this chat's project and tree. The user can run `hostler merge`.");
    }
    const preview = await previewMerge(host, id, caller().id);
    const { into, changes, work } = preview;
    return {
      guard() {
        refuseReader();
        if (isEmpty(preview)) return undefined;
        const chat = host.ledger.chat(id);
        return {
          intents: [{ kind: "merge", target: chat }],
          title: `Merge ${JSON.stringify(titleOf(host, chat))} into ${into.name}?`,
          details: `${describeChat(host, chat)}\nInto: ${into.git.folder}\nFiles: ${nameList(changes.map(nameOf))}`,
        };
      },
      act: () =>
        isEmpty(preview)
          ? { sentence: nothingToMerge(preview) }
          : { data: { chat: host.ledger.chat(id).uri, tree: work.tree } },
    };
  },
  async follow({ host, caller }, { data }, { message }) {
    if (!data) return undefined;
    const { id } = resolveTarget(host, String(data.chat));
    return { result: await merge(host, id, { message, caller: caller().id, approved: String(data.tree) }) };
  },
});
