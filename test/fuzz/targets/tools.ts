// Every host tool, called by an agent through the pipeline.
import { setImmediate as nextTick } from "node:timers/promises";
import fc from "fast-check";
import { isConfined, parsed } from "../confinement.ts";
import { FIELDS } from "../hints.ts";
import { fitting, sample, sometimesMutated } from "../inputs.ts";
import { Rig } from "../rig.ts";
import type { Round } from "../round.ts";

const TURNS = 10;
const CALLS_PER_TURN = 25;
const MAX_RESULT_BYTES = 10 * 1024;
/** Where the call's own card is kept, and the note that a limit was reached. */
const CARD_TABLES = new Set(["journal", "contents", "chats", "sessions"]);

export async function tools(round: Round): Promise<void> {
  const rig = await new Rig(round).start();
  rig.addPlace("project", rig.sandbox.project());
  await rig.finish(await rig.begin(await rig.open("b", { folder: rig.places.project }), "a"));
  await rig.open("c");
  let turn = await rig.begin(await rig.open("a"), "a");
  const calls = turn.context.tools.map(({ name, inputSchema }) =>
    sometimesMutated(fitting(inputSchema, FIELDS), 3).map((input) => Buffer.from(JSON.stringify({ name, input }))),
  );

  for (const [index, bytes] of sample(
    fc.oneof(...calls).filter(isConfined),
    round.seed,
    TURNS * CALLS_PER_TURN,
  ).entries()) {
    await rig.quiet();
    round.trying(bytes);
    const { name, input } = parsed(rig.filled(bytes));
    const before = rig.stored();
    rig.frames = [];
    const call = turn.context.callTool({ id: `call ${index}`, name, input });
    // One that is still open now waits for a person or for another chat, and ends with its turn.
    const early = await Promise.race([call, rig.quiet().then(() => nextTick())]);
    if (early && !early.ok) {
      const changed = rig.changedSince(before).filter((table) => !CARD_TABLES.has(table));
      round.check(changed.length === 0, `${name} was refused, and changed ${changed}.`);
    }
    if (!early || index % CALLS_PER_TURN === 0) turn = await anotherTurn(rig, turn, index);

    const { ok, text } = await call;
    round.count(ok ? `accepted ${name}` : "refused");
    round.check(!text.includes("Its log says why"), `${name} failed inside the host.`);
    round.check(Buffer.byteLength(text) <= MAX_RESULT_BYTES, `${name} gave too long a result.`);
  }
}

/** In a new session, since the old one may have had messages queued. */
async function anotherTurn(rig: Rig, old: { end(): void }, index: number) {
  old.end();
  await rig.quiet();
  const folder = index % 2 === 0 ? rig.folder : rig.places.project;
  return rig.begin(await rig.open(`caller${index}`, { folder }), "a");
}
