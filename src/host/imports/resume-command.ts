// How to go on with a chat in its runtime's own CLI.
import { join, quote } from "shlex";
import { invalid } from "../../protocol/errors.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { resolveNamed } from "../named-targets.ts";
import { isDefaultChat, sessionOf } from "../targets.ts";
import { refuseRunning } from "./hand-overs.ts";
import { progressOf } from "./sources.ts";

export async function resumeCommand(host: Host, target: string): Promise<ResultOf<"x-hostler/resumeCommand">> {
  const { id } = resolveNamed(host, target);
  const agent = host.catalog.agent(sessionOf(host, host.ledger.chat(id)).agent);
  const cli = await agent.ownCli?.();
  if (!cli) throw invalid(`Hostler knows of no CLI in which ${agent.displayName} can go on with a chat.`);

  const chat = host.ledger.chat(id);
  refuseRunning(chat);
  const handle = handleOf(host, chat);
  if (!handle) throw invalid(`${agent.displayName} has no conversation for that chat yet. Send it a message first.`);
  const { cwd: folder } = sessionOf(host, chat);
  await host.handOvers.begin(id, handle);

  const args = cli.resumeCommand(handle);
  const variables = Object.entries(cli.env ?? {}).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const assignments = variables.map(([name, value]) => `${name}=${quote(value)} `).join("");
  return {
    command: `cd ${quote(folder)} && ${assignments}${join(args)}`,
    folder,
    args,
    env: Object.fromEntries(variables),
  };
}

/** An imported chat that has had no turn here is still its original. */
function handleOf(host: Host, chat: Chat): string | undefined {
  if (chat.conversation.kind === "resume") return chat.conversation.handle;
  const imported = isDefaultChat(host, chat) ? progressOf(host, chat.sessionId) : undefined;
  return imported?.turns === (chat.latest?.ordinal ?? -1) + 1 ? imported.handle : undefined;
}
