import type { Client } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { catchInterrupt, follow, type FollowOptions, RECENT_TURNS } from "../follow.ts";
import { commandLine, formatTime } from "../format.ts";
import { note, print, printJson, printResult } from "../output.ts";
import { resumeChat } from "../resume-chat.ts";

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
    const { interactivity, origin } = chat.state;
    const { result, report } = await resumeChat(client, chat);

    // Of the chats that take no messages, only an outside caller's has no parent.
    if (interactivity === "read-only" && origin?.kind === "user") {
      return printResult(options, result, "The caller may go on.");
    }
    if (!options.wait) return printResult(options, result, report);
    note(report, "dim");
    const { id } = await client.request("x-hostler/task", { target: uri });
    return follow(client, { chat, task: id, interrupt: catchInterrupt() }, options);
  });
}

async function resumeLater(client: Client, target: string, options: Options): Promise<void> {
  const { after, cancel } = options;
  const wanted = after === undefined ? undefined : new Date(Date.now() + after * 1000).toISOString();
  const { at } = await client.request("x-hostler/resumeLater", { target, at: wanted, cancel });
  if (options.json) return printJson({ at: at ?? null });
  if (!at) return print("It will not resume by itself.");
  print(`It will resume at ${formatTime(at)}, or as soon after as the host runs.`);
  note(`A new message calls that off, and so does \`${commandLine(options, "resume", "--cancel", target)}\`.`, "dim");
}
