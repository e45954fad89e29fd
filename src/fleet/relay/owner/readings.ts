// Answers what another machine reads of an offered session, with the code that answers here.
import type * as z from "zod";
import { sourceIn } from "../../../host/changes/merging.ts";
import { leaderOf } from "../../../host/changes/places.ts";
import { olderTurns } from "../../../host/snapshots.ts";
import { chatAt, sessionOf } from "../../../host/targets.ts";
import { invalid } from "../../../protocol/errors.ts";
import { fieldsOf } from "../../../protocol/json.ts";
import { parseParams } from "../../../protocol/schemas/index.ts";
import { parseWith } from "../../../protocol/schemas/parse.ts";
import { MEGABYTE } from "../../../protocol/sizes.ts";
import type { Chat } from "../../../store/records.ts";
import { changesInput, readChanges } from "../../../tools/changes/get-changes.ts";
import { contextInput, readContext } from "../../../tools/get-session-context.ts";
import { packWork } from "../../../workspace/changes/pack.ts";
import type { Fleet } from "../../fleet.ts";
import { behind } from "../channels.ts";
import * as wire from "../wire.ts";
import { admitChannel } from "./admission.ts";
import { concealed } from "./concealment.ts";

export function answerReadings(fleet: Fleet): void {
  const { host, offers, directory } = fleet;
  const { live } = fleet.carrier;
  const readable = (channel: string) => admitChannel(fleet, channel, "read");

  live.answer(wire.DESCRIBE, (channel) => directory.describe(host.ledger.session(readable(channel).sessionId)));
  live.answer(wire.OLDER_TURNS, ({ channel, cursor }, from) => {
    const { turns, turnsNextCursor } = olderTurns(host, chatAt(host, readable(channel).uri), cursor);
    return { turns: concealed(fleet, from, turns.map(fieldsOf)), turnsNextCursor };
  });
  live.answer(wire.READ, ({ reading, channel, reader, input }, from) => {
    const chat = readable(channel);
    const parsed = <Input>(schema: z.ZodType<Input>) => parseWith(() => schema, input, "input");
    if (reading === "changes") return readChanges(host, chat, parsed(changesInput));
    const sender = behind(host, reader)?.chat;
    const context = readContext(host, chat, sender?.machine === from ? sender.id : undefined, parsed(contextInput));
    return concealed(fleet, from, context);
  });
  live.answer(wire.SEARCH, async ({ params, projects, tags }) => {
    const { findHere } = await import("../../../host/search/find.ts");
    const { tag } = await import("../../../host/search/entries.ts");
    const offered = projects.filter((each) => offers.projects.includes(each)).map((each) => tag("project", each));
    if (offered.length === 0) return { found: [] };
    const scope = {
      tags: tags?.length ? [offered, tags] : [offered],
      allows: (chat: Chat) => offers.allows(chat, "read"),
    };
    return findHere(host, { ...parseParams("x-hostler/search", params), project: undefined }, scope);
  });
  live.answer(wire.WORK, ({ channel, haves }) => {
    const chat = readable(channel);
    return host.changesets.operate(chat.id, async (place, now) => {
      const source = await sourceIn(host, place, now);
      const pack = await packWork(place.git, source, haves, wire.MAX_PACK_BYTES);
      if (!pack) {
        throw invalid(
          `Its work is over ${wire.MAX_PACK_BYTES / MEGABYTE} MB, with the history that this clone lacks. Fetch first, ` +
            `or push the branch ${sessionOf(host, chat).worktree?.branch} from ${fleet.machine}.`,
        );
      }
      return { pack: pack.toString("base64"), root: place.root, leader: leaderOf(host, chat).uri, source };
    });
  });
}
