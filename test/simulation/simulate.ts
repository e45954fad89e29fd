// One run: a stretch of chaos, then agents left alone, then a person who lets everything finish.
import { setImmediate } from "node:timers/promises";
import { Agents } from "./agents.ts";
import { History } from "./history.ts";
import { Machine } from "./machine.ts";
import { Mirror } from "./mirror.ts";
import { authorityOracle } from "./oracles/authority.ts";
import { limitsOracle } from "./oracles/limits.ts";
import { messagesOracle } from "./oracles/messages.ts";
import { noticesOracle } from "./oracles/notices.ts";
import type { Oracle, Scene } from "./oracles/oracle.ts";
import { Person } from "./person.ts";
import { seedIds } from "./random.ts";
import { World } from "./world.ts";

/** Far more moves than the limits leave room for. */
const ENDLESS = 20_000;
/** Longer than any of the host's deadlines for a runtime, and far shorter than a wait's. */
const STALL_MS = 200_000;

export interface Run {
  /** What went wrong, with the seed and the moves that led to it. */
  failure: string | undefined;
  trace: string;
  counts: Record<string, number>;
}

export async function simulate(seed: number): Promise<Run> {
  const restoreIds = seedIds(seed);
  const world = new World(seed);
  const simulation = new Simulation(world);
  try {
    await simulation.run();
  } catch (error) {
    world.check(false, error.stack);
  } finally {
    simulation.close();
    restoreIds();
  }
  const { failure, counts } = world;
  const trace = world.readable(world.trace.join("\n"));
  const verdict = `Seed ${seed}: ${world.readable(failure ?? "")}\nRepeat it with: npm run simulate -- --from ${seed} --seeds 1`;
  return { failure: failure && `${trace}\n\n${verdict}`, trace, counts };
}

class Simulation {
  readonly #scene: Scene;
  readonly #agents: Agents;
  readonly #person: Person;
  readonly #oracles: Oracle[];

  constructor(world: World) {
    const machine = new Machine(world, {
      agents: (life) => this.#agents.forLife(life),
      onCommit: (broadcasts) => {
        const created = mirror.follow(broadcasts);
        this.#person.committed(broadcasts);
        const happenings = this.#scene.history.read(broadcasts);
        for (const oracle of this.#oracles) oracle.committed?.(happenings, created);
        world.count("commits");
      },
    });
    const mirror = new Mirror(world, machine);
    const scene = (this.#scene = { world, machine, mirror, history: new History(world, mirror) });
    this.#oracles = [messagesOracle, noticesOracle, limitsOracle, authorityOracle].map((create) => create(scene));
    this.#agents = new Agents(scene, (call, answer) => this.#oracles.forEach((each) => each.callEnded?.(call, answer)));
    this.#person = new Person(scene);
  }

  async run(): Promise<void> {
    const { world, machine, mirror } = this.#scene;
    machine.boot();
    await this.#chaos();
    world.note("--- the person only answers confirmations");
    await this.#untilQuiet();
    world.note("--- the agents tire, and the person lets all that is held go on");
    machine.defuse();
    this.#agents.isTired = true;
    for (let round = 0; !world.failure && this.#person.unblock(); round++) {
      world.check(round < 200, "Extending the tasks never lets them finish.");
      await this.#untilQuiet();
    }
    for (const oracle of this.#oracles) oracle.finished?.();
    for (const task of world.terms.keys()) world.check(mirror.task(task)?.quiet ?? true, `${task} never went quiet.`);
    mirror.checkSnapshots();
  }

  close(): void {
    this.#scene.machine.close();
  }

  async #chaos(): Promise<void> {
    const { world, machine, history } = this.#scene;
    const { random } = world;
    const weights = {
      agent: 30,
      answer: random.pick([1, 6]),
      meddle: random.pick([1, 3, 8]),
      time: 1.5,
      crash: random.pick([0, 0.5, 2]),
    };
    for (let moves = random.between(30, 120); moves > 0 && !world.failure; moves--) {
      const move = history.running.size === 0 ? "meddle" : random.weighted(weights);
      if (move === "meddle") this.#person.meddle();
      else if (move === "time") await this.#pass(random.pick([20, 150, 4000, 70_000]));
      else if (move === "crash") machine.crashAt(random.between(0, 8), random.pick(["before", "after"]));
      else if (move === "answer" || !this.#agents.move()) this.#person.answer();
      // Sometimes the next move comes while the host is in the middle of this one.
      if (random.chance(0.8)) await this.#settle();
      else for (let ticks = random.between(0, 12); ticks > 0; ticks--) await undefined;
      if (machine.life.isDead) await this.#settle();
    }
  }

  async #untilQuiet(): Promise<void> {
    const { world, mirror, history } = this.#scene;
    let stalledMs = 0;
    for (let moves = 0; !world.failure; moves++) {
      await this.#settle();

      world.check(moves < ENDLESS, "The run does not end.");
      if (this.#agents.move() || this.#person.answer()) stalledMs = 0;
      else if (history.running.size === 0) break;
      else {
        const blocked = [...history.running.keys()].map(({ id }) => id).join(", ");
        world.check(stalledMs < STALL_MS, `Nothing can move, but these still have a turn running: ${blocked}.`);
        await this.#pass(10_000);
        stalledMs += 10_000;
      }
    }
    mirror.checkAnnouncements();
  }

  async #pass(spanMs: number): Promise<void> {
    const { world, machine } = this.#scene;
    const { clock, life } = machine;
    const untilMs = clock.now() + spanMs;
    world.note(`${spanMs} ms pass`);
    do {
      // A runtime that takes a steer and says so too late gets it twice. That is a limit, and not under test.
      this.#agents.answerAll();
      await this.#settle();
    } while (!life.isDead && !world.failure && clock.tick(untilMs));
  }

  /** Lets every promise run, and starts the host again if it has died. */
  async #settle(): Promise<void> {
    const { world, machine, mirror } = this.#scene;
    await setImmediate();
    while (machine.life.isDead) {
      this.#restart();
      await setImmediate();
    }
    for (const oracle of this.#oracles) oracle.settled?.();
    if (world.random.chance(0.1)) mirror.checkAnnouncements();
  }

  #restart(): void {
    const { world, machine, mirror } = this.#scene;
    const { random } = world;
    machine.boot(random.pick([0, 1000, 100_000]));
    mirror.checkSnapshots(); // what clients have seen is on disk, and nothing else is
    if (random.chance(0.2)) machine.crashAt(random.between(0, 3), random.pick(["before", "after"]));
    world.note("RESTART");
    world.deed = { kind: "recover" };
    try {
      machine.recover();
    } catch (error) {
      if (!machine.life.isDead) throw error;
    }
    world.deed = undefined;
  }
}
