// A person who starts work, meddles with it and answers what it asks, through the protocol's own entry points.
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";
import type { Broadcast } from "../../src/host/audience.ts";
import { ProtocolError } from "../../src/protocol/errors.ts";
import { Choice, DEFAULT_LIMITS, exceedsLevel, Meta, PERMISSION_LEVELS } from "../../src/protocol/extensions.ts";
import type { SeenChat } from "./mirror.ts";
import type { Scene } from "./oracles/oracle.ts";
import { type Deed, idOf, tagOf } from "./world.ts";

export class Person {
  readonly #scene: Scene;
  readonly #habits;
  #lastSent: [channel: string, action: any, deed: Deed] | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
    const some = (weight: number) => weight * scene.world.random.pick([0, 1, 1, 3]);
    this.#habits = {
      open: 1,
      send: 4,
      resend: some(0.5),
      cancel: some(2),
      resume: some(2),
      release: some(0.5),
      alterQueue: some(1),
      setLevel: some(1),
      delete: some(0.7),
      extend: some(1.5),
      stop: some(0.5),
    };
  }

  /** Notes what the person's own deed has changed, once it has been committed. */
  committed(broadcasts: Broadcast[]): void {
    const { world, mirror } = this.#scene;
    const { deed } = world;
    if (deed?.kind === "release") world.held.delete(deed.chat);
    if (deed?.kind === "extend") world.terms.get(deed.task)!.limits = mirror.task(deed.task)!.limits;
    for (const { envelope, only } of broadcasts) {
      const { channel, action, origin } = envelope ?? {};
      if (action?.type === "chat/toolCallReady" && action.options) {
        for (const call of world.openCalls) call.wasAsked ||= call.chat === idOf(channel);
      }
      if (!origin || only) continue;
      if (action.type === "chat/turnCancelled") world.held.add(idOf(channel));
      const task = action.message?._meta[Meta.cause].task;
      if (task && deed?.kind === "send" && !world.terms.has(task)) {
        world.terms.set(task, deed.terms);
        world.name(task, `task${world.terms.size}`);
        world.held.delete(idOf(channel));
      }
      if (action.type === "chat/turnResume" || action.type === "chat/turnStarted") world.held.delete(idOf(channel));
    }
  }

  meddle(): void {
    const { world, mirror, history } = this.#scene;
    const { random } = world;
    const chats = mirror.liveChats();
    const habit = chats.length === 0 ? "open" : random.weighted(this.#habits);
    const chat = random.pick(chats);
    const task = random.pick([...world.terms.keys()].slice(-4));
    switch (habit) {
      case "open":
        return this.#open();
      case "send":
        return this.#send(chat);
      case "resend": {
        // A message that has been removed may be set again, so that is no repeat.
        const tag = this.#lastSent?.[1].message.text;
        return void (tag && !history.removedTags.has(tag) && this.#dispatch(...this.#lastSent!));
      }
      case "cancel": {
        const turn = random.pick([...history.running.values()]);
        return turn && this.#dispatch(turn.chat.uri, { type: "chat/turnCancelled", turnId: turn.id, duration: 1 });
      }
      case "resume": {
        const { uri, state } = random.pick(chats.filter(({ state }) => state.turns.at(-1)?.state === "error")) ?? chat;
        return this.#dispatch(uri, { type: "chat/turnResume", turnId: state.turns.at(-1)?.id ?? "none" });
      }
      case "release":
        return this.#release(random.pick([...world.held]) ?? chat.id);
      case "alterQueue":
        return this.#alterQueue();
      case "setLevel": {
        const config = { permissionLevel: random.pick(PERMISSION_LEVELS) };
        return this.#dispatch(chat.session.uri, { type: "session/configChanged", config });
      }
      case "delete":
        if (chat.session.state.defaultChat !== chat.uri) return this.#request("disposeChat", { channel: chat.uri });
        return this.#request("disposeSession", { channel: chat.session.uri });
      case "extend":
        return void (task && this.#extend(task));
      case "stop":
        return void (task && this.#request("x-hostler/stopTask", { target: task }, { kind: "stop", task }));
    }
  }

  /** Answers one confirmation. False if none is open. */
  answer(): boolean {
    const { world, history } = this.#scene;
    const needs = [...history.running.values()].flatMap((turn) =>
      (turn.chat.session.state.inputNeeded ?? []).flatMap((need) =>
        need.chat === turn.chat.uri ? { ...need, turn } : [],
      ),
    );
    if (needs.length === 0) return false;
    const { chat, turnId, toolCall, turn } = world.random.pick(needs);
    const { id, kind, label } = world.random.pick([...toolCall.options, toolCall.options[0]]);
    const terms = world.terms.get(turn.task)!;
    const tag = tagOf(toolCall.toolInput);
    const granted = /up to (\S+)/.exec(label)?.[1];
    if (kind === "approve" && tag) world.approved.add(tag);
    if (id === Choice.allowSession) world.allowedTools.add(`${turn.chat.session.uri}:${toolCall.toolName}`);
    if (id === Choice.allowTask) terms.delegation = true;
    if (granted && (!terms.level || exceedsLevel(granted, terms.level))) terms.level = granted;
    world.count(`confirmations: ${id}`);
    const verdict =
      kind === "approve" ? { approved: true, confirmed: "user-action" } : { approved: false, reason: "denied" };
    this.#dispatch(chat, {
      type: "chat/toolCallConfirmed",
      turnId,
      toolCallId: toolCall.toolCallId,
      selectedOptionId: id,
      ...verdict,
    });
    return true;
  }

  /** Lets go one chat or task that is waiting for the person. False if none is. */
  unblock(): boolean {
    const { world, mirror } = this.#scene;
    const [held] = world.held;
    if (held) {
      this.#release(held);
      return true;
    }
    const task = [...world.terms.keys()].find((id) => mirror.task(id)?.limitReached);
    if (!task) return false;
    if (world.random.chance(0.8)) this.#extend(task);
    else this.#request("x-hostler/stopTask", { target: task }, { kind: "stop", task });
    return true;
  }

  #open(): void {
    const { world, mirror, machine } = this.#scene;
    const { random } = world;
    this.#request("createSession", {
      channel: `ahp-session:/${randomUUID()}`,
      provider: random.pick(["priced", "priced", "plain"]),
      workingDirectories: [pathToFileURL(machine.folders[random.chance(0.2) ? 1 : 0]!).href],
      config: { permissionLevel: random.pick([...PERMISSION_LEVELS, "full", "full", "full"]) },
    });
    if (!machine.life.isDead) this.#send(mirror.liveChats().at(-1)!);
  }

  #send({ uri, state }: SeenChat): void {
    const { world, machine } = this.#scene;
    const { random } = world;
    const chosen = {
      depth: random.maybe(0.3, random.between(1, 2)),
      created: random.between(2, 7),
      running: random.maybe(0.6, random.between(1, 3)),
      messages: random.between(3, 25),
      visits: random.maybe(0.5, random.between(1, 3)),
      tokens: random.maybe(0.15, 100 * random.between(1, 4)),
      costUsd: random.maybe(0.1, random.between(1, 3)),
      seconds: random.maybe(0.15, random.pick([3, 40, 200])),
    };
    const limits = JSON.parse(JSON.stringify(chosen));
    const [allowDelegation, grantLevel] = [random.chance(0.3), random.maybe(0.2, random.pick(PERMISSION_LEVELS))];
    const _meta = { [Meta.terms]: { limits, allowDelegation, grantLevel } };
    const message = { text: world.newTag(), origin: { kind: "user" }, _meta };
    const startedAt = new Date(machine.clock.now()).toISOString();
    const action =
      !state.activeTurn && random.chance(0.5)
        ? { type: "chat/turnStarted", turnId: randomUUID(), startedAt, message }
        : {
            type: "chat/pendingMessageSet",
            id: randomUUID(),
            kind: random.pick(["queued", "queued", "steering"]),
            message,
          };
    const terms = {
      limits: { ...DEFAULT_LIMITS, ...limits },
      delegation: allowDelegation || !!grantLevel,
      level: grantLevel,
    };
    this.#lastSent = [uri, action, { kind: "send", terms }];
    this.#dispatch(...this.#lastSent);
  }

  #alterQueue(): void {
    const { world, machine, history } = this.#scene;
    const { id, chat } = world.random.pick([...history.waiting.values()]) ?? {};
    if (!chat) return;
    const { steeringMessage, queuedMessages = [] } = chat.state;
    const kind = steeringMessage?.id === id ? "steering" : "queued";
    const { message } = queuedMessages.find((each) => each.id === id) ?? steeringMessage!;
    const startedAt = new Date(machine.clock.now()).toISOString();
    const action = world.random.pick([
      { type: "chat/pendingMessageRemoved", kind, id },
      { type: "chat/queuedMessagesReordered", order: [id] },
      {
        type: "chat/turnStarted",
        turnId: randomUUID(),
        startedAt,
        queuedMessageId: id,
        message: { ...message, origin: { kind: "user" } },
      },
    ]);
    this.#dispatch(chat.uri, action, { kind: "remove", id });
  }

  #release(chat: string): void {
    this.#request("x-hostler/resumeInbox", { target: chat }, { kind: "release", chat });
    if (!this.#scene.machine.life.isDead) this.#scene.world.held.delete(chat);
  }

  #extend(task: string): void {
    const { world, mirror } = this.#scene;
    const { limitReached, limits } = mirror.task(task) ?? {};
    if (!limits) return;
    // Naming nothing doubles the limit that was reached.
    const terms = limitReached && world.random.chance(0.8) ? {} : { limits: { running: limits.running + 1 } };
    const counted = `tasks extended at the limit: ${limitReached?.limit ?? "none"}`;
    this.#request("x-hostler/extendTask", { target: task, ...terms }, { kind: "extend", task }, counted);
  }

  #dispatch(channel: string, action: any, deed?: Deed): void {
    const { world, machine } = this.#scene;
    const { life } = machine;
    world.note(`person: ${channel} ${JSON.stringify(action)}`);
    world.deed = deed;
    machine.dispatch(channel, action).catch((error) => world.check(life.isDead, `An action threw: ${error.stack}`));
    world.deed = undefined;
  }

  #request(method: string, params: object, deed?: Deed, counted = `requests: ${method}`): void {
    const { world, machine } = this.#scene;
    const { life } = machine;
    world.note(`person: ${method} ${JSON.stringify(params)}`);
    world.deed = deed;
    (async () => machine.request(method, params))().then(
      () => world.count(counted),
      (error) => {
        world.check(life.isDead || error instanceof ProtocolError, `A request threw: ${error.stack}`);
        world.note(`  ${method} fails: ${error.message}`);
      },
    );
    world.deed = undefined;
  }
}
