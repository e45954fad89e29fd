// Messages between three hosts, while hosts and the server are killed and links are cut at random.
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { type ScriptedMachine, scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import type { ScriptedTurn } from "../support/scripted-agent.ts";

const MESSAGES = Number(process.env.HOSTLER_CHAOS_MESSAGES ?? 120);
const SEED = Number(process.env.HOSTLER_CHAOS_SEED ?? 1);
const MESSAGES_PER_FAULT = MESSAGES < 500 ? 20 : 50;
const FAULTS = ["killHost", "killServer", "wipeServer", "cutLink"] as const;
/** Far above what is sent, since a host that is cut off has only its share of it. */
const TERMS = { limits: { messages: 100 * MESSAGES } };
const PATIENCE = { timeout: 900_000, interval: 100 };

/** A chat that numbers its messages. After a kill it starts a new turn, and repeats the call that was under way. */
async function senderOn(machine: ScriptedMachine) {
  const [{ uri }, first] = await machine.begin("Send", { terms: TERMS });
  let turn: Promise<ScriptedTurn> = Promise.resolve(first);
  let killed = new AbortController();
  return {
    async send(session: string, message: string): Promise<void> {
      for (;;) {
        const { signal } = killed;
        const death = new Promise<undefined>((resolve) => (signal.onabort = () => resolve(undefined)));
        const input = { session, message, notify: false, requestId: message };
        if (await Promise.race([turn.then((each) => each.call("send_message", input)), death])) return;
      }
    },
    async kill(): Promise<void> {
      turn = (async () => {
        await machine.restart();
        await (await machine.chat(uri)).start("Carry on", { terms: TERMS });
        return machine.turn("Carry on");
      })();
      const old = killed;
      killed = new AbortController();
      old.abort();
      await turn;
    },
  };
}

test(`${MESSAGES} messages each start one turn, in order for each sender`, { timeout: 1_200_000 }, async () => {
  const { all, server } = await scriptedFleet({
    killable: true,
    play: (turn) => /^(From|Receive)/m.test(turn.text) && turn.end(),
  });
  const chats = await Promise.all(all.map(async (machine) => (await machine.begin("Receive"))[0].uri));
  for (const machine of all) {
    for (const target of chats) {
      await vi.waitFor(() => machine.client.request("x-hostler/resolveTarget", { target }), PATIENCE);
    }
  }
  const senders = await Promise.all(all.map(senderOn));

  const machine = fc.integer({ min: 0, max: 2 });
  const routes = fc.sample(fc.tuple(machine, fc.integer({ min: 1, max: 2 })), {
    seed: SEED,
    numRuns: MESSAGES,
    unbiased: true,
  });
  const faults = fc.sample(fc.tuple(fc.constantFrom(...FAULTS), machine, fc.nat(60)), {
    seed: SEED,
    numRuns: Math.ceil(MESSAGES / MESSAGES_PER_FAULT),
    unbiased: true,
  });
  const messages = routes.map(([from, step], number) => ({
    from,
    to: (from + step) % 3,
    text: `From ${from}: ${number}`,
  }));

  for (const [round, [fault, victim, afterMs]] of faults.entries()) {
    const batch = messages.slice(round * MESSAGES_PER_FAULT, (round + 1) * MESSAGES_PER_FAULT);
    const sending = senders.map(async (sender, index) => {
      for (const { from, to, text } of batch) if (from === index) await sender.send(chats[to]!, text);
    });
    await delay(afterMs); // the moment of the fault is part of what is drawn
    if (fault === "killHost") await senders[victim]!.kill();
    else if (fault === "cutLink") all[victim]!.link.cut();
    else await server.kill({ amnesia: fault === "wipeServer" });
    await Promise.all(sending);
    if (fault === "cutLink") all[victim]!.link.mend();
    else if (fault !== "killHost") await server.restart();
    // The next fault meets the backlog on its way.
    for (const each of all) await each.sees(["a", "b", "c"]);
  }

  for (const machine of all) await machine.delivered(PATIENCE.timeout);
  for (const [index, machine] of all.entries()) {
    const chat = await machine.chat(chats[index]!);
    await vi.waitUntil(() => !chat.state.activeTurn && !chat.state.queuedMessages?.length, PATIENCE);
    const started = chat.state.turns.slice(1).map(({ message }) => message.text);
    const sent = messages.filter(({ to }) => to === index).map(({ text }) => text);
    const bySender = (texts: string[]) => texts.toSorted((a, b) => a.slice(0, 6).localeCompare(b.slice(0, 6)));
    expect(bySender(started)).toEqual(bySender(sent));
    const prompted = machine.turns.flatMap(({ text }) => /From \d: \d+/.exec(text)?.[0] ?? []);
    expect(new Set(prompted).size).toBe(prompted.length);
  }
});
