// The end of a chat and the facts of its session, with which `show` and `attach` begin.
import { oneLine } from "../client/harmless.ts";
import { type Client, machineOf, type OpenSession } from "../client/index.ts";
import { shortId } from "../protocol/identity.ts";
import { folderOf } from "./format.ts";
import { latestSession } from "./latest-session.ts";

export interface ViewOptions {
  turns?: number;
}

const DEFAULT_TURNS = 5;

export async function openView(client: Client, target: string | undefined, options: ViewOptions): Promise<OpenSession> {
  const found = await client.request("x-hostler/resolveTarget", { target: target ?? (await latestSession(client)) });
  const [session, chat] = await Promise.all([
    client.subscribe("session", found.session),
    client.subscribe("chat", found.chat, { view: { turns: options.turns ?? DEFAULT_TURNS } }),
  ]);
  return { session, chat };
}

/** What a person types to name it. */
export const idOf = ({ session, chat }: OpenSession): string =>
  shortId(session.state.defaultChat === chat.uri ? session.uri : chat.uri);

export function headingOf(view: OpenSession): string {
  const { title, provider, workingDirectories = [] } = view.session.state;
  const folder = folderOf(workingDirectories[0] ?? "", machineOf(view.session.state)?.name);
  const facts = [view.chat.state.title || title, idOf(view), provider, folder];
  return oneLine(facts.filter(Boolean).join(" · "));
}
