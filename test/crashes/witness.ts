// All that clients were told before a kill, and the checks that the host still says the same after it.
import assert from "node:assert/strict";
import { type ChatState, replyText, type Turn, turnError, turnsOf } from "../../src/client/index.ts";
import { toolCalls } from "../support/host/chat.ts";

export class Witness {
  /** By chat, the last state that a client had. */
  readonly seen = new Map<string, ChatState>();
  /** By chat, the messages that the host has acknowledged. */
  readonly acknowledged = new Map<string, string[]>();
  /** The commands that a client has said yes to, whether or not it got an answer. */
  readonly approved = new Set<string>();
  /** By job, whether its merge was acknowledged. */
  readonly merges = new Map<string, { chat: string; session: string; isDone: boolean }>();
  /** From each session whose deletion was acknowledged, a word that no other has. */
  readonly deletedWords: string[] = [];

  acknowledge(chat: string, text: string): void {
    this.acknowledged.set(chat, [...(this.acknowledged.get(chat) ?? []), text]);
  }

  /** `notesAtKill` is what the agents had been given when the host died. */
  checkChat(now: ChatState, notesAtKill: Set<string>): void {
    const turns = turnsOf(now);
    const texts = [...turns, ...(now.queuedMessages ?? [])].map(({ message }) => message.text);
    for (const text of this.acknowledged.get(now.resource) ?? []) {
      assert.equal(
        texts.filter((each) => each === text).length,
        1,
        `"${text}" was acknowledged, and must be there once`,
      );
    }
    for (const turn of now.turns) checkEnding(turn);
    const running = now.activeTurn?.message.text.split(" ").at(-1);
    assert(!notesAtKill.has(`given ${running}`), `${running} was cut off, and claims to be running`);

    const before = this.seen.get(now.resource);
    for (const old of before ? turnsOf(before) : []) {
      const kept = now.turns.find(({ id }) => id === old.id);
      assert(kept, `the turn "${old.message.text}" was seen, and is gone or still running`);
      if ("state" in old) assert.deepEqual(plain(kept), plain(old));
      assert(replyText(kept).startsWith(replyText(old)), `"${replyText(old)}" was seen, not "${replyText(kept)}"`);
      const calls = toolCalls(kept).map(({ toolCallId }) => toolCallId);
      for (const { toolCallId } of toolCalls(old)) assert(calls.includes(toolCallId), `the call ${toolCallId} is gone`);
    }
  }

  checkNotes(notes: string[]): void {
    const once = new Set<string>();
    for (const line of notes) {
      assert(!once.has(line), `twice: ${line}`);
      once.add(line);
      const [what, id] = line.split(" ");
      assert(what !== "ran" || this.approved.has(id!), `${id} ran, and nobody approved it`);
    }
  }
}

/** An agent's last word is DONE, and nothing but a kill ends a turn before that. */
function checkEnding(turn: Turn): void {
  const shown = JSON.stringify(turn);
  if (turn.state === "complete") assert(replyText(turn).endsWith("DONE"), `not really complete: ${shown}`);
  else assert.equal(turnError(turn)?.errorType, "interrupted", `neither complete nor interrupted: ${shown}`);
}

const plain = (value: object): object => JSON.parse(JSON.stringify(value));
