import { type Client, isResumable } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { catchInterrupt, follow, type FollowOptions, RECENT_TURNS } from "../follow.ts";
import { commandLine, counted, formatTime } from "../format.ts";
import { note, print } from "../output.ts";

interface Options extends FollowOptions {
  wait?: boolean;
  atReset?: boolean;
  after?: number;
  cancel?: boolean;
}

export function main(options: Options, target: string): Promise<number | void> {
  return withHost(options, async (client) => {
    if (options.atReset || options.after || options.cancel) return resumeLater(client, target, options);
    const { chat: uri } = await client.request("x-hostler/resolveTarget", { target });
    const chat = await client.subscribe("chat", uri, RECENT_TURNS);
    const { turns, activeTurn, queuedMessages = [], interactivity, origin } = chat.state;
    if (activeTurn) throw new Error(`${target} is running already.`);
    const interrupted = turns.slice(-1).find(isResumable);

    // The turn goes first, since a message from the inbox would put it out of reach.
    if (interrupted) await client.dispatch(uri, { type: "chat/turnResume", turnId: interrupted.id });
    await client.request("x-hostler/resumeInbox", { target: uri });

    // Of the chats that take no messages, only an outside caller's has no parent.
    if (interactivity === "read-only" && origin?.kind === "user") return print("The caller may go on.");
    const resumed = [
      ...(interrupted ? ["the turn"] : []),
      ...(queuedMessages.length > 0 ? [counted(queuedMessages.length, "queued message")] : []),
    ];
    const report = resumed.length > 0 ? `Resumed ${resumed.join(" and ")}.` : "There was nothing to resume.";
    if (!options.wait) return print(report);
    note(report, "dim");
    const { id } = await client.request("x-hostler/task", { target: uri });
    return follow(client, { chat, task: id, interrupt: catchInterrupt() }, options);
  });
}

async function resumeLater(client: Client, target: string, options: Options): Promise<void> {
  const { after, cancel } = options;
  const wanted = after === undefined ? undefined : new Date(Date.now() + after * 1000).toISOString();
  const { at } = await client.request("x-hostler/resumeLater", { target, at: wanted, cancel });
  if (!at) return print("It will not resume by itself.");
  print(`It will resume at ${formatTime(at)}, or as soon after as the host runs.`);
  note(`A new message calls that off, and so does \`${commandLine(options, "resume", "--cancel", target)}\`.`, "dim");
}
