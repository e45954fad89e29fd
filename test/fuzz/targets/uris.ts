// The parsers of targets, changeset channels and file URIs. None of them touches the disk.
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { pathOf } from "../../../src/host/folders.ts";
import { changesetUri, parseChangesetUri } from "../../../src/protocol/changesets.ts";
import { chatUri, openLink, parseTarget, sessionUri } from "../../../src/protocol/identity.ts";
import { id as idSchema } from "../../../src/protocol/schemas/values.ts";
import { mostly, sample, stretched, text } from "../inputs.ts";
import type { Round } from "../round.ts";

const SPELLINGS = 3000;

const start = fc.constantFrom(
  "ahp-session:/",
  "ahp-chat:/",
  "ahp-chat://a/",
  "agent-host-session://a/",
  "file:///",
  "",
);
const part = fc.constantFrom(
  ..."/ // ? # & = chat= default a A %41 %E0%A4 YTovYg /changeset/ turn/ compare/".split(" "),
);
const short = fc
  .tuple(start, fc.array(mostly(part, text, 2), { maxLength: 6 }))
  .map(([first, rest]) => first + rest.join(""));
const spelling = mostly(
  short,
  fc.tuple(short, part).map(([first, repeated]) => first + stretched(repeated, 8000)),
  100,
);

export function uris(round: Round): void {
  for (const [uri, turnId] of sample(fc.tuple(spelling, text), round.seed, SPELLINGS)) {
    round.trying({ uri, turnId });
    const same = (a: unknown, b: unknown, what: string) => round.check(isDeepStrictEqual(a, b), what);
    pathOf(uri);
    parseChangesetUri(uri);
    if (idSchema().safeParse(turnId).success) {
      const channel = { owner: "ahp-session:/a", scope: { kind: "turn", turnId } } as const;
      same(parseChangesetUri(changesetUri(channel.owner, channel.scope)), channel, "A changeset's URI names another.");
    }

    const target = parseTarget(uri);
    round.count(target ? `accepted ${target.kind}` : "refused");
    if (target?.kind === "session") {
      same(parseTarget(openLink(target.session)), target, "A session's link names another.");
      same(parseTarget(sessionUri(encodeURIComponent(target.session))), target, "A session's URI names another.");
    } else if (target?.kind === "chat") {
      same(parseTarget(chatUri(encodeURIComponent(target.chat))).chat, target.chat, "A chat's URI names another.");
    }
  }
}
