// A real host in a sandbox, with one client, and agents that do only what a target makes them do.
import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import WebSocket from "ws";
import { type Agent, type RunningHost, startHost } from "../../src/app/index.ts";
import { ErrorCode } from "../../src/protocol/errors.ts";
import { checkoutOf } from "../../src/workspace/git/checkout.ts";
import { type Sandbox, writeFile } from "../support/host/sandbox.ts";
import { scriptedAgent, type ScriptedTurn } from "../support/scripted-agent.ts";
import { forbidConnecting } from "./confinement.ts";
import { quiet } from "./quiet.ts";
import type { Round } from "./round.ts";

/** A terminal runs this, so what is typed into one is only echoed. */
const NOT_A_SHELL = "/bin/cat";
const BUILT_IN_AGENTS = ["claude", "codex", "copilotcli", "opencode", "demo"];
/** A refused request may still have listed an agent's models, used a sequence number or looked at a repository. */
const STATE_IN = {
  facts: "SELECT * FROM facts WHERE key NOT GLOB 'models:*' AND key NOT LIKE '%seq%'",
  documents: "SELECT * FROM documents WHERE kind != 'checkpoints'",
  contents: "SELECT uri FROM contents",
};

export class Rig {
  readonly sandbox: Sandbox;
  readonly folder: string;
  /** What each `{{name}}` in an input stands for. */
  readonly places: Record<string, string> = {};
  /** What the host has sent since this was last emptied. */
  frames: any[] = [];
  socket!: WebSocket;
  readonly #round: Round;
  readonly #agents: Record<string, Agent>;
  readonly #turns = new EventEmitter();
  #host!: RunningHost;
  #allowConnecting = () => {};
  #database: DatabaseSync | undefined;
  #stored = { version: 0, tables: {} };
  #sent = 0;
  #errorsSeen = 0;

  constructor(round: Round, agents: (rig: Rig) => Record<string, Partial<Agent>> = () => ({})) {
    accessSync(NOT_A_SHELL, constants.X_OK);
    this.#round = round;
    this.sandbox = round.sandbox();
    if (checkoutOf(this.sandbox.root)) throw new Error("Set TMPDIR to a folder that is outside any git repository.");
    this.folder = this.sandbox.folder();
    writeFile(join(this.folder, "a"), "one\n");
    this.addPlace("folder", this.folder);
    const scripted = scriptedAgent((turn) => this.#turns.emit("turn", turn), { cost: true, steers: true });
    const own = agents(this);
    this.#agents = Object.fromEntries(BUILT_IN_AGENTS.map((name) => [name, { ...scripted, ...own[name] }]));
    round.onEnd(async () => {
      await this.#stop();
      this.#checkLog();
    });
  }

  /** Each ends in a slash, so that text after it cannot name a neighbour. */
  addPlace(name: string, path: string): void {
    this.places[name] = `${path}/`;
    this.places[`${name}Uri`] = `${pathToFileURL(path).href}/`;
  }

  filled(bytes: Buffer): Buffer {
    const places = new Map(Object.entries(this.places));
    const fill = (whole: string, name: string) => Buffer.from(places.get(name) ?? whole).toString("latin1");
    return Buffer.from(bytes.toString("latin1").replaceAll(/{{(\w+)}}/g, fill), "latin1");
  }

  /** Also starts it again. */
  async start(): Promise<this> {
    await this.#stop();
    const env = { ...this.sandbox.env, SHELL: NOT_A_SHELL };
    this.#host = await startHost({ port: 0, env, agents: this.#agents });
    this.#database = new DatabaseSync(join(this.sandbox.data, "hostler.db"), { readOnly: true });
    await this.connect();
    await this.initialize();
    return this;
  }

  async connect(): Promise<void> {
    this.socket?.terminate();
    this.#allowConnecting();
    const socket = (this.socket = new WebSocket(`${this.#host.url}/?tkn=${this.#host.token}`));
    socket.on("error", () => {}); // `close` follows
    socket.on("message", (data) => socket.emit("news", this.frames.push(JSON.parse(String(data)))));
    socket.on("close", () => socket.emit("news"));
    await once(socket, "open");
    this.#allowConnecting = forbidConnecting((error) => this.#round.check(false, error.stack));
  }

  initialize(): Promise<unknown> {
    return this.call("initialize", { protocolVersions: ["1.0.0"], clientId: "a" });
  }

  /** Undefined if the connection closes first. */
  async frame(matches: (frame: any) => unknown): Promise<any> {
    const { socket } = this;
    while (!this.frames.some(matches) && socket.readyState !== WebSocket.CLOSED) await once(socket, "news");
    return this.frames.find(matches);
  }

  /** Resolves with the whole response. */
  async call(method: string, params: object): Promise<any> {
    const id = `rig ${++this.#sent}`;
    this.socket.send(JSON.stringify({ id, method, params }));
    const response = await this.frame((frame) => frame.id === id);
    this.#round.check(response?.error?.code !== ErrorCode.internal, `${method} failed inside the host.`);
    return response;
  }

  async result(method: string, params: object): Promise<any> {
    const { result, error } = await this.call(method, params);
    if (error) throw new Error(`${method} was refused: ${error.message}`);
    return result;
  }

  async state(channel: string): Promise<any> {
    return (await this.result("subscribe", { channel })).snapshot.state;
  }

  async dispatch(channel: string, action: object): Promise<void> {
    const clientSeq = -++this.#sent;
    this.socket.send(JSON.stringify({ method: "dispatchAction", params: { channel, clientSeq, action } }));
    const { params } = await this.frame(({ params }) => params?.origin?.clientSeq === clientSeq);
    if (params.rejectionReason) throw new Error(`An action was rejected: ${params.rejectionReason}`);
  }

  /** Makes the session `ahp-session:/<name>`, and gives its chat, which is also the placeholder `name`. */
  async open(name: string, { provider = "demo", folder = this.folder, permissionLevel = "full" } = {}) {
    const channel = `ahp-session:/${name}`;
    await this.result("createSession", {
      channel,
      provider,
      workingDirectories: [folder],
      config: { permissionLevel },
    });
    this.places[name] = (await this.state(channel)).defaultChat;
    await this.state(this.places[name]);
    return this.places[name];
  }

  say(chat: string, turnId: string, text = "Go on."): Promise<void> {
    const message = { text, origin: { kind: "user" } };
    return this.dispatch(chat, { type: "chat/turnStarted", turnId, startedAt: new Date().toISOString(), message });
  }

  /** Starts a turn of a scripted agent. */
  async begin(chat: string, turnId: string, text?: string): Promise<ScriptedTurn> {
    const [[turn]] = await Promise.all([once(this.#turns, "turn"), this.say(chat, turnId, text)]);
    return turn;
  }

  async finish(turn: ScriptedTurn): Promise<void> {
    this.frames = [];
    turn.end();
    await this.frame(({ params }) => params?.action?.type === "chat/turnComplete");
  }

  async quiet(): Promise<void> {
    await quiet();
    this.#checkLog();
  }

  /** A digest of each table, and of the folder. The search index is left out, since it catches up by itself. */
  stored(): Record<string, string> {
    const rows = (sql: string): any[] => this.#database!.prepare(sql).all();
    const digest = (value: unknown) => createHash("sha1").update(JSON.stringify(value)).digest("hex");
    const [{ data_version: version }] = rows("PRAGMA data_version");
    if (version !== this.#stored.version) {
      const names = rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'search_*'");
      const contentOf = (name: string) => rows(STATE_IN[name] ?? `SELECT * FROM ${name}`);
      this.#stored = { version, tables: Object.fromEntries(names.map(({ name }) => [name, digest(contentOf(name))])) };
    }
    const files = statSync(this.folder, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(this.folder, { recursive: true }).map((name) => [name, statSync(join(this.folder, name)).size])
      : [];
    return { ...this.#stored.tables, files: digest(files) };
  }

  changedSince(before: Record<string, string>): string[] {
    return Object.entries(this.stored()).flatMap(([name, digest]) => (digest === before[name] ? [] : name));
  }

  #checkLog(): void {
    for (const line of this.sandbox.loggedErrors().slice(this.#errorsSeen)) {
      const { msg, err } = JSON.parse(line);
      this.#round.check(false, `Logged: ${msg}: ${JSON.stringify(err)}`);
      this.#errorsSeen++;
    }
  }

  async #stop(): Promise<void> {
    this.socket?.terminate();
    this.#database?.close();
    this.#database = undefined;
    await this.#host?.close();
    this.#allowConnecting();
  }
}
