// What isolate_session and set_workspace share: a chat moves itself, between this turn and the next.
import { guardMessage } from "../../host/delegation/limits.ts";
import { projectOf } from "../../host/folders.ts";
import { deliver } from "../../host/inbox.ts";
import { levelOf } from "../../host/session-config.ts";
import { sessionOf } from "../../host/targets.ts";
import { runningTurn } from "../../host/turns.ts";
import { pathFor } from "../../host/worktrees/sites.ts";
import { invalid } from "../../protocol/errors.ts";
import type { Move } from "../../store/records.ts";
import { describeWorktree } from "../describe.ts";
import type { Plan, ToolContext } from "../tool.ts";

export function planMove({ host, caller }: ToolContext, move: Move & { worktree?: { name: string } }): Plan {
  const project = projectOf(move.cwd);
  const destination = move.worktree ? pathFor(host, project, move.worktree.name) : move.cwd;
  return {
    guard() {
      const chat = caller();
      if (chat.move) throw invalid("This chat is already moving. End your turn.");
      guardMessage(host, chat, chat);
      const session = sessionOf(host, chat);
      const lines = [
        `From: ${session.cwd}`,
        `To: ${destination}`,
        `Permission level there: ${levelOf(session)}`,
        move.worktree && describeWorktree(host, move.cwd, move.worktree),
        session.worktree && "A worktree in which no chat works any more is saved and removed.",
      ];
      return {
        intents: [{ kind: "move", project }],
        title: move.worktree ? "Move this chat to a new worktree?" : "Move this chat to another folder?",
        details: lines.filter(Boolean).join("\n"),
      };
    },
    act() {
      const chat = caller();
      const { task, path } = runningTurn(chat).cause;
      host.ledger.updateChat(chat.id, { move });
      deliver(host, {
        chatId: chat.id,
        kind: "queued",
        message: {
          text: `You asked to move to ${destination}. Go on with the work in your present folder, and drop any paths from the old one.`,
          origin: { kind: "systemNotification" },
        },
        sender: { kind: "host" },
        // It counts as a visit, so that an agent cannot go on moving for ever.
        cause: { task, path: [...path, chat.id] },
      });
      return { sentence: `This chat moves to ${destination} when this turn ends. End it now; you then go on there.` };
    },
  };
}
