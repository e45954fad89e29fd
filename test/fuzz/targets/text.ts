// Text comes back exactly as it went in: at once, by reference when it is large, and after a restart.
import fc from "fast-check";
import { MAX_INLINE_BYTES } from "../../../src/protocol/limits.ts";
import { mostly, sample, stretched, text } from "../inputs.ts";
import { Rig } from "../rig.ts";
import type { Round } from "../round.ts";

const CHATS = 25;

const some = text.filter((each) => each.trim() !== "");
const anySize = mostly(
  some,
  some.map((each) => stretched(each, MAX_INLINE_BYTES + 1)),
  3,
);
const exchange = fc.record({ title: some, message: anySize, reply: anySize, input: anySize, output: anySize });

export async function texts(round: Round): Promise<void> {
  const rig = await new Rig(round).start();
  const exchanges = sample(exchange, round.seed, CHATS);
  async function checkAll(when: string) {
    for (const [index, sent] of exchanges.entries()) {
      round.trying(sent);
      const found = await readBack(rig, `s${index}`);
      for (const name of Object.keys(sent)) round.check(found[name] === sent[name], `The ${name} differs ${when}.`);
    }
  }

  const turns = [];
  for (const [index, sent] of exchanges.entries()) {
    round.trying(sent);
    const { title, message, reply, input, output } = sent;
    const turn = await rig.begin(await rig.open(`s${index}`), "a", message);
    round.check(turn.text === message, "The agent got another message.");
    await rig.dispatch(`ahp-session:/s${index}`, { type: "session/titleChanged", title });
    // Cut anywhere, even between the halves of a character.
    for (const piece of [reply.slice(0, 1), reply.slice(1, 3), reply.slice(3)]) turn.say(piece);
    turn.context.emit({ type: "toolStarted", use: { id: "a", name: "a", title, input, effect: { kind: "read" } } });
    turn.context.emit({ type: "toolEnded", id: "a", ok: true, output });
    turns.push(turn);
  }
  await checkAll("while the turn runs");
  // The others are cut off, and rebuilt from their journals.
  for (const turn of turns.slice(0, CHATS / 2)) await rig.finish(turn);
  await rig.start();
  await checkAll("after a restart");
}

async function readBack(rig: Rig, name: string) {
  const whole = async (content: any) =>
    content.uri ? (await rig.result("resourceRead", { uri: content.uri })).data : (content.text ?? content);
  rig.frames = [];
  const { activeTurn, turns } = await rig.state(rig.places[name]);
  const { message, responseParts } = activeTurn ?? turns[0];
  const [{ content: reply }, { toolCall }] = responseParts;
  return {
    title: (await rig.state(`ahp-session:/${name}`)).title,
    message: message.text,
    reply,
    input: await whole(toolCall.toolInput),
    output: await whole(toolCall.content.at(-1)),
  };
}
