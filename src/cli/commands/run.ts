import { pathToFileURL } from "node:url";
import { startTask } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { catchInterrupt, follow, type FollowOptions } from "../follow.ts";
import { commandLine, shortId } from "../format.ts";
import { type MessageOptions, readMessage } from "../message.ts";
import { chooseAgent, type SessionOptions } from "../new-session.ts";
import { note, print, printJson } from "../output.ts";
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
    const { permissions: level, model, project, worktree, base } = options;
    const wish = { provider: options.agent, model, folder: pathToFileURL(folder).href, project, level };
    // Asked first, so that nobody is told to install an agent here that is to run elsewhere.
    const elsewhere = await client.request("x-hostler/place", { ...wish, machine: options.machine });
    const agent = elsewhere?.provider ?? (await chooseAgent(client, options));
    if (elsewhere && !options.json) note(`Running on ${elsewhere.machine}.`, "dim");
    const interrupt = options.detach ? undefined : catchInterrupt();
    const place = { ...wish, agent, machine: elsewhere?.machine, worktree, base };
    const { session, chat, task } = await startTask(client, message, place);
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
