import type { ResultOf } from "../../protocol/messages.ts";
import type { ChatOutline, SessionOutline } from "../../protocol/requests/history.ts";
import type { ActiveTurn, Turn } from "../../protocol/state.ts";
import type { Client } from "../client.ts";
import { withContents } from "./contents.ts";
import { asJson } from "./json.ts";
import { asMarkdown } from "./markdown.ts";

export interface ExportOptions {
  /** The default is Markdown. */
  format?: "markdown" | "json";
  /** Adds every session and chat that descends from the target. */
  tree?: boolean;
}

/** What the JSON format parses to. */
export interface ExportDocument {
  format: "hostler-export";
  version: 1;
  exportedAt: string;
  sessions: (Omit<SessionOutline, "chats"> & { chats: (ChatOutline & { turns: (Turn | ActiveTurn)[] })[] })[];
}

/** A session, or one peer chat, as pieces of text to be joined. It holds one page of turns at a time. */
export async function* exportConversation(
  client: Client,
  target: string,
  { format = "markdown", tree }: ExportOptions = {},
): AsyncGenerator<string> {
  const { sessions } = await client.request("x-hostler/outline", { target, tree });
  yield* (format === "json" ? asJson : asMarkdown)(sessions, (chat) => wholeTurns(client, chat));
}

async function* wholeTurns(client: Client, channel: string): AsyncGenerator<Turn | ActiveTurn> {
  for (let from: number | undefined = 0; from !== undefined;) {
    const page: ResultOf<"x-hostler/turns"> = await client.request("x-hostler/turns", { channel, from });
    for (const turn of page.turns) yield await withContents(client, turn);
    from = page.next;
  }
}
