import { pathToFileURL } from "node:url";
import { type Client, createSession, type PermissionLevel, RejectionError, startTurn } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { catchInterrupt, follow, type FollowOptions, taskOfTurn } from "../follow.ts";
import { commandLine, shortId } from "../format.ts";
import { ensureInstalled } from "../install.ts";
import { type MessageOptions, readMessage } from "../message.ts";
import { note, print, printJson } from "../output.ts";
import { workingFolder } from "../working-folder.ts";

interface Options extends FollowOptions, MessageOptions {
  agent?: string;
  cwd?: string;
  permissions?: PermissionLevel;
  worktree?: boolean;
  base?: string;
  detach?: boolean;
}

export async function main(options: Options, words: string[]): Promise<number | void> {
  const folder = workingFolder(options);
  const message = await readMessage(words, options);

  return withHost(options, async (client) => {
    const { provider, id } = await chooseAgent(client, options);
    if (message.model && id) message.model.id = id;
    const { session, chat } = await createSession(client, {
      provider,
      workingDirectories: [pathToFileURL(folder).href],
      config: {
        permissionLevel: options.permissions,
        isolation: options.worktree ? "worktree" : undefined,
        branch: options.base,
      },
    });

    const interrupt = options.detach ? undefined : catchInterrupt();
    const turnId = await startTurn(client, chat.uri, message).catch(async (error: unknown) => {
      if (error instanceof RejectionError) await client.request("disposeSession", { channel: session.uri });
      throw error;
    });
    const task = await taskOfTurn(chat, turnId);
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

/** The agent and, if one was asked for, the model's selection id. */
async function chooseAgent(client: Client, { agent, model, url }: Options): Promise<{ provider: string; id?: string }> {
  const resolveModel = (name: string) => client.request("x-hostler/resolveModel", { model: name, provider: agent });
  if (model && !agent) return resolveModel(model);
  const provider = agent ?? (await client.request("x-hostler/agents")).defaultAgent;
  if (!url) await ensureInstalled(client, provider);
  return model ? resolveModel(model) : { provider };
}
