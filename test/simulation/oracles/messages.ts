// No message is lost, doubled or overtaken, and stop means stop.
import { type Happening, isBeingTakenBack, type SeenMessage } from "../history.ts";
import { awaitedBy, callsBy, isBeingCancelled, type Oracle, type Scene } from "./oracle.ts";

export function messagesOracle(scene: Scene): Oracle {
  const { world, mirror, history } = scene;
  const firstAnswers = new Map<string, string>();
  const label = ({ tag, id, chat }: SeenMessage) => `${tag ?? `Notice ${id}`} for ${chat.id}`;

  function mayVanish(message: SeenMessage): boolean {
    const { id, chat, from, notice, tag, task, steers } = message;
    const { deed } = world;
    if (chat.isDeleted || world.steered.has(tag!) || notice?.of === "need") return true;
    if ((deed?.kind === "remove" && deed.id === id) || (deed?.kind === "stop" && deed.task === task)) return true;
    if (steers && deed?.kind === "recover") return JSON.stringify(chat.state.turns).includes(tag!);
    if (isBeingTakenBack(world, message)) return true;
    if (notice && callsBy(scene, chat).some((call) => awaitedBy(scene, call).includes(notice.about))) return true;
    if (notice && isBeingCancelled(scene, notice.about, chat)) return true;
    return Boolean(from ?? notice) && (isBeingCancelled(scene, chat) || isBeingCancelled(scene, from));
  }

  function checkStart({ turn, messages, overtaken, byPerson }: Extract<Happening, { kind: "started" }>): void {
    const [first] = messages as [SeenMessage];
    world.check(turn.text === messages.map(({ text }) => text).join("\n\n"), `${label(first)} ran with another text.`);
    const mayMerge = messages.every(({ notice, task }) => notice && task === turn.task);
    world.check(messages.length === 1 || mayMerge, `${label(first)} was merged with a message of another kind.`);
    // A steer that a crash left in doubt is recorded as an interrupted turn, which no agent is sent.
    if (byPerson || (world.deed?.kind === "recover" && history.running.get(turn.chat) !== turn)) return;
    world.check(!world.held.has(turn.chat.id), `${label(first)} ran although the person had stopped that chat.`);
    world.check(!world.steered.has(first.tag!), `${label(first)} was steered in and then ran as a turn.`);
    for (const other of overtaken) {
      if (other.wasReordered || (first.steers && !other.steers)) continue;
      world.check(mirror.task(other.task)?.state !== "active", `${label(first)} overtook ${label(other)}.`);
    }
  }

  return {
    committed(happenings) {
      for (const happening of happenings) {
        const { kind, message, turn, how } = happening;
        if (kind === "vanished") world.check(mayVanish(message), `${label(message)} was lost.`);
        if (kind === "started") checkStart(happening);
        if (how === "complete") world.check(turn.sends > 0, `A turn of ${turn.chat.id} completed without its agent.`);
      }
    },
    callEnded({ tag, input, isRepeated }, answer) {
      if (!tag || !answer || input.operation) return;
      const isStored = history.byTag.has(tag);
      if (!answer.ok) return world.check(!isStored || isRepeated, `${tag} was refused, and yet sent.`);
      world.check(isStored, `${tag} was acknowledged but not stored.`);
      const result = answer.data?.messageId ?? answer.link;
      world.check((firstAnswers.get(tag) ?? result) === result, `A repeat of ${tag} did not get the first result.`);
      if (firstAnswers.has(tag)) world.count("repeats given the first result");
      firstAnswers.set(tag, result);
    },
    finished() {
      for (const message of history.waiting.values()) world.check(false, `${label(message)} never ran.`);
    },
  };
}
