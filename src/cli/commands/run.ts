import { pathToFileURL } from "node:url";
import { machineOf, startTask } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { withHost } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { catchInterrupt, follow, type FollowOptions } from "../follow.ts";
import { commandLine } from "../format.ts";
import { type MessageOptions, readMessage } from "../message.ts";
import { chooseAgent, type SessionOptions } from "../new-session.ts";
import { note, print, printJson } from "../output.ts";
import { warnOfSettingsMistake } from "../settings-mistake.ts";
import { workingFolder } from "../working-folder.ts";

interface Options extends FollowOptions, MessageOptions, SessionOptions {
  machine?: string;
  project?: string;
  detach?: boolean;
}

export async function main(options: Options, words: string[]): Promise<number | void> {
  const folder = workingFolder(options);
  const message = await readMessage(words, options);

  return withHost(options, async (client) => {
    await warnOfSettingsMistake(client);
    const { permissions: level, machine, project, worktree, base } = options;
    const place = { folder: pathToFileURL(folder).href, level, machine, project };
    // Nobody is told to install an agent here that is to run elsewhere.
    const mayLeave =
      machine ??
      project ??
      (options.agent && (await client.request("x-hostler/place", { ...place, provider: options.agent })));
    const agent = mayLeave ? options.agent : await chooseAgent(client, options);
    const interrupt = options.detach ? undefined : catchInterrupt();
    const { session, chat, task } = await startTask(client, message, { ...place, agent, worktree, base });
    const elsewhere = machineOf(session.state);
    if (elsewhere && !options.json) {
      note(`Running on ${elsewhere.name}. It has that machine's files, not your commits and edits.`, "dim");
    }
    if (!options.detach) {
      const code = await follow(client, { chat, task, interrupt }, options);
      if (options.worktree && !options.json && code === ExitCode.ok) {
        const [diff, merge] = ["diff", "merge"].map((verb) => commandLine(options, verb, shortId(session.uri)));
        note(`See its work with \`${diff}\`, and take it with \`${merge}\`.`, "dim");
      }
      return code;
    }

    if (options.json) return printJson({ session: session.uri, chat: chat.uri, task });
    print(shortId(session.uri));
    if (process.stdout.isTTY) note(`Follow it with \`${commandLine(options, "wait", shortId(session.uri))}\`.`, "dim");
  });
}
