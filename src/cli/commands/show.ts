import { oneLine } from "../../client/harmless.ts";
import { isConfirmation, isQuestion, turnsOf } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { Conversation } from "../conversation.ts";
import { commandLine } from "../format.ts";
import { indent, replyCommands, summaryOf } from "../needs.ts";
import { printJson } from "../output.ts";
import { headingOf, idOf, openView, type ViewOptions } from "../session-view.ts";

export function main(options: HostOptions & ViewOptions & { json?: boolean }, target?: string): Promise<void> {
  return withHost(options, async (client) => {
    const view = await openView(client, target, options);
    const { title, provider: agent, workingDirectories, inputNeeded = [] } = view.session.state;
    const { resource: chat, activeTurn, queuedMessages = [], turnsNextCursor } = view.chat.state;
    const needs = inputNeeded.filter((need) => need.chat === chat);
    const hasEarlierTurns = turnsNextCursor !== undefined;
    if (options.json) {
      const facts = { session: view.session.uri, chat, title, agent, folder: workingDirectories?.[0] };
      return printJson({ ...facts, hasEarlierTurns, turns: turnsOf(view.chat.state), queuedMessages, needs });
    }

    const conversation = new Conversation(process.stdout);
    conversation.note(`${headingOf(view)}\n`, "cyan");
    if (hasEarlierTurns) conversation.note(`Earlier turns: \`${commandLine(options, "export", idOf(view))}\`\n`);
    conversation.show(view.chat.state);
    if (activeTurn) conversation.note("This turn is still running.");
    for (const { message } of queuedMessages) conversation.note(`Queued: ${oneLine(message.text)}`);
    for (const need of needs) {
      if (!isQuestion(need) && !isConfirmation(need)) continue;
      const what = isQuestion(need)
        ? (need.request.message ?? need.request.questions?.[0]?.message)
        : summaryOf(need.toolCall);
      conversation.note(`Waits for you: ${oneLine(what ?? "")}`, "yellow");
      conversation.note(indent(replyCommands(need, options).join("\n")));
    }
  });
}
