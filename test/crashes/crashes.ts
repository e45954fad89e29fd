// Kills `hostler serve` again and again while people work on it, and checks it after each restart.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { type Client, connect, ConnectionError, turnError } from "../../src/client/index.ts";
import { readHostRecord } from "../../src/config/host-record.ts";
import { systemClock, within } from "../../src/host/clock.ts";
import { deferred } from "../../src/host/deferred.ts";
import { Random } from "../simulation/random.ts";
import { Command } from "../support/host/command.ts";
import { jobAgent } from "../support/host/job-agent.ts";
import { Sandbox } from "../support/host/sandbox.ts";
import { merge, PEOPLE, type Scene, useAndDelete } from "./people.ts";
import { Witness } from "./witness.ts";

const TOKEN = "a-token-for-the-crash-test-0123456789";
/** A kill follows a number of actions or requests, not a time, so that a slow machine gets as far as a fast one. */
const MOST_STEPS = { stream: 40, approve: 30, delegate: 25, merge: 2, delete: 2 };
/** How long after its step a kill may fall, so that it can be anywhere within a request. */
const MOST_DELAY_MS = { merge: 800, delete: 100 };
const PATIENCE_MS = 60_000;

/** Throws at the first broken promise. Returns counts of what was exercised. The seed fixes choices, but not timing. */
export async function crashes(kills: number, seed: number, onKill = (_done: number) => {}) {
  const trial = new Trial(seed);
  try {
    for (let done = 1; done <= kills; done++) {
      await trial.live();
      onKill(done);
    }
    await trial.finish();
    return trial.counts;
  } finally {
    await trial.close();
  }
}

class Trial {
  readonly counts: Record<string, number> = {};
  readonly #sandbox = new Sandbox();
  readonly #agent = jobAgent(this.#sandbox);
  readonly #witness = new Witness();
  readonly #random: Random;
  readonly #scene: Scene;
  /** The chats that clients have followed since the last check. */
  readonly #touched = new Set<string>();
  #atKill = { notes: new Set<string>(), pids: [] as number[] };
  #host: Command | undefined;
  #clients: Client[] = [];

  constructor(seed: number) {
    this.#random = new Random(`kills:${seed}`);
    const choices = new Random(`people:${seed}`);
    let ids = 0;
    this.#scene = {
      witness: this.#witness,
      folder: this.#sandbox.folder(),
      repository: this.#sandbox.project(),
      chats: new Map(),
      newId: () => `j${++ids}`,
      chance: (share) => choices.chance(share),
      onAction: (chat) => this.#touched.add(chat),
      onRequest: () => {},
      count: (what) => this.#count(what),
    };
  }

  /** One life of the host, from its start to its kill. */
  async live(): Promise<void> {
    this.#count("kills");
    if (this.#random.chance(0.1)) {
      this.#spawn();
      await setTimeout(this.#random.between(0, 400));
      this.#count("kills during start-up");
      return this.#kill();
    }
    await this.#start();
    await this.#check(this.#touched);

    // The kill falls at a random point of one person's work, while three others are at theirs.
    const idle = this.#random.pick(Object.keys(PEOPLE));
    const people = Object.keys(PEOPLE).filter((person) => person !== idle);
    const pacer = this.#random.pick(people);
    let stepsLeft = this.#random.between(1, MOST_STEPS[pacer]);
    const delayMs = this.#random.between(0, MOST_DELAY_MS[pacer] ?? 20);
    const due = deferred<void>();
    const working = Promise.all(
      people.map((person) => this.#work(person, () => person === pacer && --stepsLeft === 0 && due.resolve())),
    );
    await within(systemClock, PATIENCE_MS, Promise.race([due.promise, working]), () =>
      assert.fail(`${pacer} is stuck`),
    );
    await Promise.race([setTimeout(delayMs), working]);
    await this.#kill(working);
  }

  /** Checks every chat once more, finishes the merges, and stops the host in good order. */
  async finish(): Promise<void> {
    await this.#start();
    const turns = await this.#check(new Set(this.#witness.seen.keys()));
    for (const turn of turns) this.#count(`turns ${turnError(turn)?.errorType ?? turn.state}`);
    const client = await this.#connect();
    for (const [id, { isDone }] of this.#witness.merges) if (!isDone) await merge(client, this.#scene, id);
    this.#checkMerges();
    await useAndDelete(client, this.#scene);
    this.#host!.child.kill("SIGTERM");
    assert.equal((await this.#host!.finished).code, 0);
    assert.deepEqual(this.#agent.pids(), []);
    this.#checkDatabase();
    const stored = readFileSync(join(this.#sandbox.data, "hostler.db"));
    for (const word of this.#witness.deletedWords) assert(!stored.includes(word), `${word} was deleted, and is stored`);
    // Only now, since a worktree that the host is just adding looks broken.
    this.#git("fsck", "--no-dangling");
    this.#witness.checkNotes(this.#agent.notes());
    assert.deepEqual(this.#sandbox.loggedErrors(), []);
  }

  async close(): Promise<void> {
    this.#host?.child.kill("SIGTERM");
    await this.#host?.finished;
    for (const client of this.#clients) client.close();
    this.#sandbox.remove();
  }

  #spawn(): Command {
    const env = { ...this.#sandbox.env, HOSTLER_TOKEN: TOKEN };
    return (this.#host = new Command(["serve", "--port", "0"], { cwd: this.#sandbox.root, env }));
  }

  async #start(): Promise<void> {
    await this.#spawn().printed(/(http|ws):\/\/\S+:\d+/);
  }

  async #connect(): Promise<Client> {
    const { url } = readHostRecord(this.#sandbox.data)!;
    const client = await connect({ url, token: TOKEN, reconnect: false, pingIntervalMs: PATIENCE_MS });
    this.#clients.push(client);
    return client;
  }

  async #work(person: string, onStep: () => void): Promise<void> {
    const onAction = (chat: string) => {
      this.#touched.add(chat);
      if (person !== "merge") onStep();
    };
    try {
      await PEOPLE[person]!(await this.#connect(), { ...this.#scene, onAction, onRequest: onStep });
    } catch (error) {
      if (this.#host || !(error instanceof ConnectionError)) throw error;
    }
  }

  /** Clients are left to read all that had been sent to them. */
  async #kill(people?: Promise<unknown>): Promise<void> {
    const host = this.#host!;
    this.#host = undefined;
    host.child.kill("SIGKILL");
    await Promise.all([host.finished, people]);
    for (const client of this.#clients.splice(0)) client.close();
    this.#atKill = { notes: new Set(this.#agent.notes()), pids: this.#agent.pids() };
  }

  async #check(chats: Set<string>) {
    const left = () => this.#agent.pids().filter((pid) => this.#atKill.pids.includes(pid));
    assert.deepEqual(left(), [], "agents of the killed host are left");
    this.#checkDatabase();
    this.#checkMerges();
    this.#witness.checkNotes(this.#agent.notes());
    const client = await this.#connect();
    const turns = [];
    for (const uri of chats) {
      const chat = await client.subscribe("chat", uri);
      this.#witness.checkChat(chat.state, this.#atKill.notes);
      turns.push(...chat.state.turns);
      chat.close();
    }
    chats.clear();
    return turns;
  }

  #checkDatabase(): void {
    const database = new DatabaseSync(join(this.#sandbox.data, "hostler.db"), { readOnly: true, timeout: PATIENCE_MS });
    assert.equal(database.prepare("PRAGMA integrity_check").get().integrity_check, "ok");
    assert.equal(database.prepare("PRAGMA foreign_key_check").all().length, 0);
    database.close();
  }

  /** A merge that a kill has split may have left its files uncommitted, which is allowed, but never lost them. */
  #checkMerges(): void {
    for (const [id, { isDone }] of this.#witness.merges) {
      if (isDone) assert.equal(readFileSync(join(this.#scene.repository, `${id}.txt`), "utf8"), id);
    }
    const subjects = this.#git("log", "--format=%s", "main").trim().split("\n");
    assert.equal(new Set(subjects).size, subjects.length, "a merge was committed twice");
  }

  #git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.#scene.repository, env: this.#sandbox.env, encoding: "utf8" });
  }

  #count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }
}
