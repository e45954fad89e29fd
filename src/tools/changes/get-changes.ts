import * as z from "zod";
import { factsOf, totalOf } from "../../host/changes/files.ts";
import { cursorAt, patchPage, positionOf } from "../../host/changes/pages.ts";
import { type Changeset, placeAt, withTurnIds } from "../../host/changes/ranges.ts";
import type { Host } from "../../host/host.ts";
import { resolveTarget, sessionOf, titleOf } from "../../host/targets.ts";
import { clip } from "../../host/text.ts";
import type { ChangeScope } from "../../protocol/changesets.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { nameOf } from "../../workspace/changes/trees.ts";
import { describeChat } from "../describe.ts";
import { repositoryPath, sameCallCursor, target } from "../input.ts";
import { largestThatFits, PAGE_BYTES, textThatFits } from "../result-size.ts";
import { defineTool } from "../tool.ts";

const MOST_FILES = 150;
const NAME_CHARACTERS = 100;

export const changesInput = z.strictObject({
  session: target.optional().describe("The default is this chat."),
  scope: z.enum(["session", "branch", "uncommitted"]).optional().describe("The default is session."),
  turn: z.int().positive().optional().describe("Only that turn's changes, in place of scope. The first is 1."),
  diff: z.boolean().optional().describe("Return the patch in place of the list of files."),
  path: repositoryPath,
  cursor: sameCallCursor,
});

type ChangesInput = z.infer<typeof changesInput>;

export const getChanges = defineTool({
  name: "get_changes",
  title: "Read a session's changes",
  description: "List the files that a session has changed in its git repository, or page through their diff.",
  input: changesInput,
  plan({ host, caller }, input) {
    const { id } = input.session === undefined ? caller() : resolveTarget(host, input.session);
    const chat = () => host.ledger.chat(id);
    return {
      guard: () => ({
        intents: [{ kind: "read", target: chat() }],
        title: `Read the changes of ${JSON.stringify(titleOf(host, chat()))}?`,
        details: describeChat(host, chat()),
      }),
      act: () => ({
        data: { chat: chat().uri, folder: chat().machine ? sessionOf(host, chat()).cwd : placeAt(host, id).root },
      }),
    };
  },
  follow({ host, caller }, { data }, input) {
    const chat = resolveTarget(host, String(data?.chat));
    if (host.fleet && chat.machine !== undefined) return host.fleet.relay.read("changes", chat, caller(), input);
    return readChanges(host, chat, input);
  },
});

export function readChanges(host: Host, chat: Chat, input: ChangesInput): Promise<JsonObject> {
  // The host does not see an outside caller's edits as they are made.
  const usual = chat.outside ? "uncommitted" : "session";
  const scope: ChangeScope = input.turn ? { kind: "turn", turnId: String(input.turn) } : { kind: input.scope ?? usual };
  const changeset = withTurnIds(host, { chat: chat.id, scope });
  return input.diff ? patchOf(host, changeset, input) : filesOf(host, changeset, input);
}

async function filesOf(host: Host, changeset: Changeset, { cursor, path }: ChangesInput): Promise<JsonObject> {
  const { offset, ...range } = await positionOf(host, changeset, cursor);
  const within = `${path?.replace(/\/$/, "")}/`;
  const all = await host.changesets.list(range);
  const changes = path === undefined ? all : all.filter((change) => `${nameOf(change)}/`.startsWith(within));
  const total = totalOf(changes);
  const rows = changes.slice(offset, offset + MOST_FILES).map((change) => ({ ...factsOf(change), ...change.lines }));
  return largestThatFits(1, rows.length, (count) => ({
    total,
    files: rows.slice(0, count),
    nextCursor: offset + count < changes.length ? cursorAt(range, offset + count) : undefined,
  }));
}

async function patchOf(host: Host, changeset: Changeset, { cursor, path }: ChangesInput): Promise<JsonObject> {
  const page = await patchPage(host, changeset, { cursor, path, maxBytes: PAGE_BYTES });
  const tooLargeToShow = page.leftOut.length > 0 ? page.leftOut.map((name) => clip(name, NAME_CHARACTERS)) : undefined;
  return textThatFits(page, (diff) => ({ diff, tooLargeToShow }));
}
