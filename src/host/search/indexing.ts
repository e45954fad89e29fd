import { SearchEdit } from "../../store/search-edit.ts";
import type { BacklogItem } from "../../store/search-index.ts";
import type { Host } from "../host.ts";
import { type Source, sourceAt, tagsOf } from "./entries.ts";
import { foldedWords } from "./words.ts";

// FTS5 does most of its work at the commit, so a slice is measured in characters and not by the clock.
const SLICE_CHARACTERS = 16_000;
const CHARACTERS_PER_ENTRY = 400;
/** Each removed word is cut out of its own page of the index. */
const REMOVAL_FACTOR = 8;

/** Works off a few milliseconds of the backlog. */
export function indexSlice(host: Host): void {
  const index = host.store.search;
  host.ledger.transact(() => {
    const edit = new SearchEdit(host.store.database);
    let cost = 0;
    for (let item = index.next(); item && cost < SLICE_CHARACTERS; item = index.next()) {
      cost += CHARACTERS_PER_ENTRY + REMOVAL_FACTOR * edit.remove(item);
      const source = sourceAt(host, item);
      if (source) cost += add(edit, item, source);
      index.done(item);
    }
    edit.finish();
  });
}

/** Returns how many characters it read. */
function add(edit: SearchEdit, item: BacklogItem, source: Source): number {
  const { title, message, reply, tool } = source.texts;
  const size = title.length + message.length + reply.length + tool.length;
  if (size === 0) return 0;
  const fold = (text: string) => foldedWords(text).join(" ");
  const words = { title: fold(title), message: fold(message), reply: fold(reply), tool: fold(tool) };
  const atMs = Date.parse(source.turn?.startedAt ?? "") || Date.parse(source.chat.state.modifiedAt);
  edit.add(item, atMs, words, tagsOf(source));
  return size;
}
