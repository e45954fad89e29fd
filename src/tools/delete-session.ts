import * as z from "zod";
import { closeAssignment, unreportedWork } from "../host/delegation/assignments.ts";
import { disposeSession } from "../host/sessions.ts";
import { isDefaultChat, linkTo, refuseRemote, resolveTarget, sessionOf, titleOf } from "../host/targets.ts";
import { invalid } from "../protocol/errors.ts";
import { describeChat } from "./describe.ts";
import { target } from "./input.ts";
import { defineTool } from "./tool.ts";
import { followSaving, worktreesOf } from "./workspaces/saving.ts";

const CHILDREN_SHOWN = 50;

export const deleteSession = defineTool({
  name: "delete_session",
  title: "Delete a session",
  description: "Delete another session and all its chats, for good. The sessions that it created are kept.",
  input: z.strictObject({ session: target }),
  actsOnce: true,
  plan({ host, caller }, input) {
    const main = resolveTarget(host, input.session);
    if (main.sessionId === caller().sessionId) {
      throw invalid("That is the current session, which cannot delete itself.");
    }
    refuseRemote(main, "Only the user, or a chat there, can delete it.");
    if (!isDefaultChat(host, main)) {
      throw invalid(
        "That names one chat of a session. Use archive_chat for it, or the session's own link to delete them all.",
      );
    }
    return {
      guard: () => ({
        intents: [{ kind: "delete", target: host.ledger.chat(main.id) }],
        title: `Delete ${JSON.stringify(titleOf(host, main))} for good?`,
        details: describeChat(host, main),
      }),
      act() {
        const { ledger, store } = host;
        const ids = store.chats.inSession(main.sessionId);
        const children = ids
          .flatMap((id) => store.chats.descendants(ledger.chat(id)))
          .map((id) => ledger.chat(id))
          .filter((chat) => !ids.includes(chat.id) && ids.some((id) => chat.ancestors.at(-1) === id));
        const links = [...new Set(children.map((chat) => linkTo(host, chat)))].slice(0, CHILDREN_SHOWN);
        // The caller needs no notice of what it has done itself.
        for (const work of unreportedWork(host, "givenBy", caller().id)) {
          if (ids.includes(work.to)) closeAssignment(host, work);
        }
        const session = sessionOf(host, main);
        const data = worktreesOf(host, session.id);
        disposeSession(host, session);
        return {
          sentence: `Deleted ${session.uri}${links.length > 0 ? `\nIts children are kept: ${links.join(" ")}` : ""}`,
          data,
        };
      },
    };
  },
  follow: followSaving,
});
