// No task passes a limit that the person has set, by a count kept here.
import type { SeenMessage, SeenTurn } from "../history.ts";
import type { SeenChat } from "../mirror.ts";
import { awaitedBy, callsBy, type Oracle, type Scene } from "./oracle.ts";

export function limitsOracle(scene: Scene): Oracle {
  const { world, machine, mirror, history } = scene;
  const used = new Map<string, { created: number; messages: number; startedMs?: number }>();
  /** The turns that were running before this commit, which are the ones that can have sent something in it. */
  let senders = new Map<SeenChat, SeenTurn>();
  const limitsOf = (task: string) => world.terms.get(task)!.limits;
  const usedBy = (task: string) => used.get(task) ?? used.set(task, { created: 0, messages: 0 }).get(task)!;
  const timeLeftMs = (task: string) =>
    usedBy(task).startedMs! + (limitsOf(task).seconds ?? Infinity) * 1000 - machine.clock.now();

  function checkArrival({ from, chat, task, path, tag, id }: SeenMessage, isFirst: boolean): void {
    const limits = limitsOf(task);
    const visits = path.filter((step) => step === chat.id).length;
    world.check(
      path.at(-1) === chat.id && visits <= limits.visits,
      `${tag ?? id} makes visit ${visits} to ${chat.id}.`,
    );
    if (!from) return;
    const cause = senders.get(from);
    world.check(cause?.task === task && `${path}` === `${cause.path},${chat.id}`, `${tag} lost its cause.`);
    const counter = isFirst ? "created" : "messages";
    world.check(++usedBy(task)[counter] <= limits[counter], `${task} passed its limit on ${counter}.`);
    world.check(!isFirst || chat.ancestors.length <= limits.depth, `${chat.id} is deeper than ${task} allows.`);
  }

  function checkSlot({ chat, task }: SeenTurn): void {
    const { running } = limitsOf(task);
    const isWaiting = (each: SeenChat) => callsBy(scene, each).some((call) => awaitedBy(scene, call).length > 0);
    const others = [...history.running.values()].filter((turn) => turn.task === task && turn.chat !== chat);
    const slots = others.filter((turn) => !isWaiting(turn.chat)).length + 1;
    world.check(slots <= running, `${chat.id} started as turn ${slots} of ${task}, which may run ${running}.`);
    if (slots === running) world.count("turns that took the last slot");
  }

  function checkCaps({ chat, task }: SeenTurn): void {
    const { tokens = Infinity, costUsd = Infinity } = limitsOf(task);

    const usages = [...mirror.chats.values()]
      .flatMap(({ state }) => [...state.turns, state.activeTurn ?? []].flat())
      .flatMap(({ id, usage }) => (usage && history.turns.get(id)!.task === task ? usage : []));
    const sum = (amountOf: (usage: any) => number) => usages.reduce((total, usage) => total + amountOf(usage), 0);
    world.check(sum(({ inputTokens }) => inputTokens) < tokens, `${chat.id} started past the tokens of ${task}.`);
    world.check(sum(({ _meta }) => _meta?.["hostler.costUsd"] ?? 0) < costUsd, `${chat.id} started past a cost cap.`);
    world.check(timeLeftMs(task) > 0, `${chat.id} started after the time of ${task} was up.`);
  }

  return {
    committed(happenings, created) {
      for (const { kind, message, turn, byPerson } of happenings) {
        if (kind === "arrived") checkArrival(message, created.includes(message.chat));
        if (kind === "started") usedBy(turn.task).startedMs ??= machine.clock.now();
        if (!turn || history.running.get(turn.chat) !== turn) continue;
        if (kind === "started" && !byPerson) checkSlot(turn);
        if (kind !== "ended") checkCaps(turn);
      }
      senders = new Map(history.running);
    },
    callEnded(_, answer) {
      const limit = answer && /reached its limit: .*?(depth|created|sent|visits)/.exec(answer.text)?.[1];
      if (limit && !answer.ok) world.count(`calls refused at a limit: ${limit}`);
    },
    settled() {
      for (const { chat, task, isWithAgent } of history.running.values()) {
        world.check(!isWithAgent || timeLeftMs(task) >= 0, `${chat.id} still runs after the time of ${task} is up.`);
      }
    },
  };
}
