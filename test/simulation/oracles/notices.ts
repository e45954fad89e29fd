// Whoever gives out work hears of its end once, from a notice or a wait, and no wait outlasts its reason.
import { isBeingTakenBack, type SeenMessage, type SeenTurn } from "../history.ts";
import type { SeenChat } from "../mirror.ts";
import type { Call } from "../world.ts";
import { awaitedBy, callsBy, isBeingCancelled, type Oracle, type Scene } from "./oracle.ts";

interface Debt {
  work: SeenMessage;
  /** A notice or a wait has covered it. */
  isTold?: boolean;
  /** It has had its one notice, or a wait has reported it. */
  isSpent?: boolean;
  /** The giver or the person called the work off. */
  isWaived?: boolean;
  /** A turn that may have come of it was resumed, so it may be reported once more. */
  isRevived?: boolean;
}

const ENDS = new Set(["completed", "failed", "interrupted", "cancelled", "deleted"]);

export function noticesOracle(scene: Scene): Oracle {
  const { world, mirror, history } = scene;
  const debts: Debt[] = [];
  const debtOf = new Map<SeenMessage, Debt>();
  /** A commit by which each wait had certainly begun. */
  const settledIn = new Map<Call, number>();
  const between = (from: SeenChat, to: SeenChat) => debts.filter(({ work }) => work.from === from && work.chat === to);
  const wasTakenUp = ({ work }: Debt) => !history.waiting.has(work.id);

  function hear(message: SeenMessage, vanished: SeenMessage[]): void {
    const { about, of, wasRunning } = message.notice!;
    const owed = between(message.chat, about).filter(({ work }) => of === "deletion" || work.task === message.task);
    const dropped = owed.find(({ work, isSpent }) => of === "end" && !isSpent && vanished.includes(work));
    const covered = dropped && !dropped.work.steers ? [dropped] : owed.filter(wasTakenUp);
    const debt = dropped ?? covered.findLast(({ isSpent }) => !isSpent);
    world.check(debt, `${message.chat.id} got a notice of ${about.id} that it was not owed, or had had.`);
    world.check(!wasRunning || dropped || of === "deletion", `${message.chat.id} heard too early of ${about.id}.`);
    if (debt) debtOf.set(message, Object.assign(debt, { isSpent: true }));
    for (const each of covered) each.isTold = true;
  }

  function revive({ task, path }: SeenTurn): void {
    for (const debt of debts) {
      const ledToIt = debt.work.task === task && debt.work.path.every((id, step) => path[step] === id);
      if (ledToIt && debt.isTold) Object.assign(debt, { isSpent: false, isRevived: true });
    }
  }

  function isWaived(work: SeenMessage): boolean {
    const { from, chat, task } = work;
    return (
      from!.isDeleted ||
      (world.deed?.kind === "stop" && world.deed.task === task) ||
      isBeingTakenBack(world, work) ||
      (chat.isDeleted && callsBy(scene, from).some(({ name }) => name === "delete_session")) ||
      isBeingCancelled(scene, from) ||
      isBeingCancelled(scene, chat, from)
    );
  }

  function hearReport(call: Call, about: SeenChat): void {
    const caller = mirror.chats.get(call.chat)!;
    for (const debt of between(caller, about).filter(wasTakenUp)) {
      const { task, tag, arrivedIn } = debt.work;
      const cameBefore = tag === call.tag || (arrivedIn <= call.madeAfter && !call.isRepeated);
      // Work that a cap has cut off goes on when the cap is raised, and earns its notice then.
      if (mirror.task(task)?.state === "paused") continue;
      debt.isTold = true;
      const { tokens, costUsd, seconds } = world.terms.get(task)!.limits;
      // The report may be older than the work, or than the end of a pause.
      if (!cameBefore || (tokens ?? costUsd ?? seconds) !== undefined) continue;
      debt.isSpent = true;
      const repeat = history.inboxOf(caller).find((message) => debtOf.get(message) === debt);
      world.check(!repeat, `${caller.id} has a notice of ${about.id}, which a wait has reported.`);
    }
  }

  const isPlainlyFinished = (chat: SeenChat) =>
    chat.isDeleted ||
    (!history.running.has(chat) &&
      history.inboxOf(chat).length === 0 &&
      debts.every(({ work, isTold, isRevived }) => work.from !== chat || (isTold && !isRevived)));

  return {
    committed(happenings) {
      const vanished = happenings.flatMap(({ kind, message }) => (kind === "vanished" ? message : []));
      for (const { kind, message, turn } of happenings) {
        if (kind === "resumed") revive(turn);
        if (kind !== "arrived") continue;
        if (message.notice && message.notice.of !== "need") hear(message, vanished);
        if (message.from && !message.isReply && world.callByTag.get(message.tag)!.input.notify !== false) {
          debts.push({ work: message });
        }
      }
      for (const debt of debts) {
        if (debt.isTold || debt.isWaived) continue;
        // A wait also stands in for a notice that the limit on visits holds back.
        const { from, chat, path, task } = debt.work;
        const mayBeWithheld = path.filter((id) => id === from!.id).length >= world.terms.get(task)!.limits.visits;
        const isAwaited = mayBeWithheld && callsBy(scene, from).some((call) => awaitedBy(scene, call).includes(chat));
        debt.isWaived = isAwaited || isWaived(debt.work);
      }
    },
    callEnded(call, answer) {
      if (!answer?.data?.results) return;
      world.count(`waits ended: ${answer.data.reason}`);
      for (const [index, { outcome }] of answer.data.results.entries()) {
        if (ENDS.has(outcome)) hearReport(call, awaitedBy(scene, call)[index]!);
      }
    },
    settled() {
      for (const call of world.openCalls) {
        const awaited = awaitedBy(scene, call);
        if (awaited.length === 0 || call.wasAsked) continue;
        const isOver = call.input.mode === "any" ? awaited.some(isPlainlyFinished) : awaited.every(isPlainlyFinished);
        world.check(!isOver, `${call.chat} still waits for chats that have finished.`);
        if (!settledIn.has(call)) settledIn.set(call, history.commits);
        const isNews = ({ notice, arrivedIn, task }: SeenMessage) =>
          !notice && arrivedIn > settledIn.get(call)! && mirror.task(task)!.state === "active";
        const news = history.inboxOf(mirror.chats.get(call.chat)!).find(isNews);
        world.check(!news, `${call.chat} still waits, deaf to ${news?.tag}.`);
      }
    },
    finished() {
      for (const { work, isTold, isWaived } of debts) {
        world.check(isTold || isWaived, `${work.from!.id} never heard what became of ${work.tag} in ${work.chat.id}.`);
      }
    },
  };
}
