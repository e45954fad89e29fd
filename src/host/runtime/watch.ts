// Keeps an eye on a running turn: for a runtime that has gone silent, and for its task's cap on time.
import type { Conversation } from "../../agents/agent.ts";
import type { ChatId } from "../../protocol/identity.ts";
import { within } from "../clock.ts";
import { pauseIfSpent, timeLeftMs } from "../delegation/limits.ts";
import { needsPerson } from "../delegation/outcomes.ts";
import type { Host } from "../host.ts";
import type { Run } from "./run.ts";

/** Returns the function that stops watching. */
export function watchRun(
  host: Host,
  chatId: ChatId,
  run: Run,
  conversation: () => Conversation | undefined,
): () => void {
  const { clock, ledger } = host;
  const silenceMs = host.timeouts.silenceSeconds * 1000;
  let stopTimer = () => {};
  let isStopped = false;

  async function checkSilence(): Promise<void> {
    const heardMs = run.lastEventMs;
    const silentMs = clock.awakeMs() - heardMs;
    if (!run.isSent || silentMs < silenceMs || host.waits.isWaiting(chatId) || needsPerson(ledger.chat(chatId))) return;
    // A runtime that has yet to take up the prompt would say that it is idle.
    if (!run.writer.hasOutput && silentMs < host.timeouts.startSeconds * 1000) return run.writer.showQuiet();
    const answer =
      conversation()
        ?.isBusy?.()
        .catch(() => true) ?? Promise.resolve(true);
    const isBusy = await within(clock, silenceMs, answer, () => true);
    if (isStopped || run.isOver || run.lastEventMs !== heardMs) return;
    if (isBusy) run.writer.showQuiet();
    else run.ended.resolve({});
  }

  function schedule(): void {
    const task = host.store.tasks.get(run.task);
    const untilSilentMs = run.lastEventMs + silenceMs - clock.awakeMs();
    const delayMs = Math.min(
      untilSilentMs > 0 ? untilSilentMs : silenceMs,
      (task && timeLeftMs(host, task)) ?? Infinity,
    );
    stopTimer = clock.after(delayMs, () => ledger.guarded(check));
  }

  function check(): void {
    if (run.isOver || ledger.transact(() => pauseIfSpent(host, run.task))) return;
    schedule();
    checkSilence().catch((error: unknown) =>
      host.log.error({ err: error, chat: chatId }, "a silent turn could not be checked"),
    );
  }

  if (!run.isOver) schedule();
  return () => {
    isStopped = true;
    stopTimer();
  };
}
