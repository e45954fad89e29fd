// Runtimes that delegate at random, and fail in the ways that real ones do.
import type { Agent, Conversation, ConversationContext } from "../../src/agents/agent.ts";
import { PERMISSION_LEVELS } from "../../src/protocol/extensions.ts";
import { readAnswer, type ToolAnswer } from "../support/scripted-agent.ts";
import { type Life, WHO_AM_I } from "./machine.ts";
import type { SeenChat } from "./mirror.ts";
import type { Scene } from "./oracles/oracle.ts";
import { type Call, tagOf } from "./world.ts";

interface Turn {
  chat: SeenChat;
  context: ConversationContext;
  callsOpen: number;
  /** It has stopped without saying so, and only a timer of the host's will find out. */
  isSilent?: boolean;
}

export class Agents {
  /** From now on every turn just ends. */
  isTired = false;
  readonly #scene: Scene;
  readonly #onCallEnded: (call: Call, answer: ToolAnswer | undefined) => void;
  /** The runtimes with a turn that they have not ended. */
  readonly #working = new Map<ConversationContext, Turn>();
  /** Answers that runtimes owe the host. */
  #owed: (() => void)[] = [];
  readonly #calls: Call[] = [];
  readonly #habits;

  constructor(scene: Scene, onCallEnded: (call: Call, answer: ToolAnswer | undefined) => void) {
    this.#scene = scene;
    this.#onCallEnded = onCallEnded;
    // Each run leaves some habits out and overdoes others, which reaches states that an even mix seldom does.
    const some = (weight: number) => weight * scene.world.random.pick([0, 1, 1, 3]);
    this.#habits = {
      end: 8,
      say: 1,
      spend: some(2),
      create: some(4),
      send: some(6),
      wait: some(3),
      alter: some(1),
      cancel: some(1),
      delete: some(0.3),
      repeat: some(1),
      fail: some(0.5),
      exit: some(0.3),
      fallSilent: some(0.3),
    };
  }

  /** For a host that is starting. The runtimes of the last one died with it. */
  forLife(life: Life): Map<string, Agent> {
    this.#working.clear();
    this.#owed = [];
    for (const call of this.#scene.world.openCalls) this.#endCall(call, undefined);
    const agent = (isFull: boolean): Agent => ({
      displayName: "Simulated",
      description: "",
      capabilities: { resume: isFull, cost: isFull },
      probe: async () => ({ models: [{ id: "m", name: "M" }] }),
      open: (context) => this.#soon(life, () => this.#open(life, context, isFull), 0.01),
    });
    return new Map([
      ["priced", agent(true)],
      ["plain", agent(false)],
    ]);
  }

  /** Lets one runtime do one thing. False if all are blocked. */
  move(): boolean {
    const { random } = this.#scene.world;
    const mayOverlap = random.chance(0.15);
    const ready = [...this.#working.values()].filter(({ isSilent, callsOpen }) => !isSilent && callsOpen === 0);
    const overlapping = mayOverlap
      ? [...this.#working.values()].filter((turn) => !turn.isSilent && turn.callsOpen)
      : [];
    if (this.#owed.length > 0 && (ready.length === 0 || random.chance(0.6))) {
      this.#owed.splice(random.between(0, this.#owed.length - 1), 1)[0]!();
    } else if (ready.length > 0) {
      this.#act(random.pick([...ready, ...overlapping]));
    } else {
      return false;
    }
    return true;
  }

  answerAll(): void {
    for (const answer of this.#owed.splice(0)) answer();
  }

  #open(life: Life, context: ConversationContext, canSteer: boolean): Conversation {
    const { world, machine } = this.#scene;
    const free = () => !life.isDead && this.#working.delete(context);
    context.signal.addEventListener("abort", free);
    const steer = ({ text }: { text: string }) => {
      const isTaken = !life.isDead && this.#working.has(context) && world.random.chance(0.8);
      if (isTaken) {
        world.check(!world.steered.has(tagOf(text)!), `${tagOf(text)} was steered in twice.`);
        world.steered.add(tagOf(text)!);
        world.note(`${this.#working.get(context)!.chat.id} takes ${tagOf(text)} in mid-turn`);
        world.count("messages steered in");
        if (!this.isTired && world.random.chance(0.15)) machine.crashAt(0, "before");
      }
      return this.#soon(life, () => isTaken);
    };
    return {
      send: async ({ text }) => void (life.isDead || this.#receive(context, text)),
      steer: canSteer ? steer : undefined,
      cancel: () => this.#soon(life, () => void (free() && context.emit({ type: "turnEnded" })), 0.1),
      isBusy: async () => !this.#working.get(context)?.isSilent || !free(),
      close: async () => void free(),
    };
  }

  /** Answers at once, later or never. */
  #soon<T>(life: Life, answer: () => T, chanceOfNever = 0): Promise<T> {
    const { world } = this.#scene;
    return new Promise((resolve) => {
      if (life.isDead) return;
      if (!this.isTired && world.random.chance(chanceOfNever)) world.count("requests that a runtime ignored");
      else if (world.random.chance(0.6)) resolve(answer());
      else this.#owed.push(() => resolve(answer()));
    });
  }

  #receive(context: ConversationContext, text: string): void {
    const { world, mirror, history } = this.#scene;
    const who = { chat: "" };
    void context.callTool({ name: WHO_AM_I, input: who });
    const chat = mirror.chats.get(who.chat)!;
    const turn = history.running.get(chat)!;
    const isResumed = turn.goes > 1 && text.includes("the user has resumed it");
    world.check(text.endsWith(turn.text) || isResumed, `${chat.id} was sent a prompt that is not its turn's.`);
    world.check(++turn.sends <= turn.goes, `${chat.id} was sent one turn twice.`);
    world.check(
      ![...this.#working.values()].some((each) => each.chat === chat),
      `${chat.id} has two runtimes at work.`,
    );
    world.count("turns sent to an agent");
    turn.isWithAgent = true;
    this.#working.set(context, { chat, context, callsOpen: 0 });
    context.emit({ type: "handle", handle: chat.id });
  }

  #act(turn: Turn): void {
    const { world } = this.#scene;
    const { context, chat } = turn;
    const habit = this.isTired ? "end" : world.random.weighted(this.#habits);
    const endWith = (event: any) => {
      world.note(`${chat.id}: ${habit}`);
      this.#working.delete(context);
      context.emit(event);
    };
    const failure = { kind: "failed", message: "It broke." };
    switch (habit) {
      case "end":
        return endWith({ type: "turnEnded" });
      case "fail":
        return endWith({ type: "turnEnded", failure });
      case "exit":
        return endWith({ type: "exited", failure: { ...failure, kind: "crashed" } });
      case "fallSilent":
        turn.isSilent = turn.callsOpen === 0;
        return world.note(`${chat.id}: ${habit}`);
      case "say":
        return context.emit({ type: "text", text: "Words. " });
      case "spend": {
        const costUsd = world.random.maybe(chat.session.state.provider === "priced" ? 0.95 : 0, 1);
        world.note(`${chat.id}: spends 100 tokens and $${costUsd}`);
        return context.emit({ type: "usage", inputTokens: 100, outputTokens: 0, costUsd });
      }
      default: {
        const call = habit === "repeat" ? this.#repeatOf(chat) : this.#invent(chat, habit);
        if (call) this.#call(turn, call);
      }
    }
  }

  #invent(chat: SeenChat, habit: string): Partial<Call> | undefined {
    const { world, mirror, history } = this.#scene;
    const { random } = world;
    const live = mirror.liveChats().filter((each) => each !== chat || random.chance(0.1));
    if (live.length === 0) live.push(chat);
    const descendants = live.filter(({ ancestors }) => ancestors.includes(chat));
    const path = history.running.get(chat)?.path ?? [];
    // A message to the sender is a reply. One to a chat further back closes a ring.
    const [sender, furtherBack] = [path.slice(-2, -1), path.slice(0, -2)];
    const anyOf = (...groups: string[][]) => random.pick(random.pick(groups.filter((group) => group.length > 0)));
    const [anyone, kin] = [live, descendants].map((group) => group.map(({ id }) => id)) as [string[], string[]];
    const tag = world.newTag();
    const timeoutSeconds = random.maybe(0.3, random.pick([0, 5, 120]));
    const handOff = {
      wait: random.maybe(0.25, true),
      timeoutSeconds,
      notify: random.maybe(0.1, false),
      requestId: random.maybe(0.4, tag),
    };
    switch (habit) {
      case "create": {
        const input = { prompt: tag, ...handOff };
        if (random.chance(0.3)) {
          return { name: "create_chat", tag, input: { ...input, session: random.maybe(0.2, anyOf(anyone)) } };
        }
        const provider = random.maybe(0.4, random.pick(["priced", "plain"]));
        const permissionLevel = random.maybe(0.25, random.pick(PERMISSION_LEVELS));
        const workspace = random.maybe(0.1, random.pick(this.#scene.machine.folders));
        return { name: "create_session", tag, input: { ...input, provider, permissionLevel, workspace } };
      }
      case "send": {
        const input = {
          session: anyOf(anyone, kin, sender, furtherBack, furtherBack),
          message: tag,
          delivery: random.maybe(0.25, "steer"),
        };
        return { name: "send_message", tag, input: { ...input, ...handOff } };
      }
      case "alter": {
        const own = [...history.byTag.values()].filter(({ from }) => from === chat).slice(-3);
        if (own.length === 0) return undefined;
        const { id: messageId, chat: target, text } = random.pick(own);
        const change = random.pick([{ operation: "cancel" }, { operation: "replace", message: `${text} again` }]);
        return { name: "send_message", input: { session: target.id, messageId, ...change } };
      }
      case "wait": {
        const chats = [...new Set(Array.from({ length: random.between(1, 3) }, () => anyOf(anyone, kin, kin, kin)))];
        return { name: "wait_for", input: { chats, mode: random.pick(["any", "all"]), timeoutSeconds } };
      }
      case "cancel":
        return { name: "cancel_work", input: { chat: anyOf(anyone, kin, kin, kin) } };
      default:
        return { name: "delete_session", input: { session: anyOf(anyone, kin) } };
    }
  }

  /** With the same call id, or with a new one where the request id makes that safe. */
  #repeatOf(chat: SeenChat): Partial<Call> | undefined {
    const { random } = this.#scene.world;
    const first = random.pick(this.#calls.filter((call) => call.chat === chat.id && call.tag).slice(-2));
    if (!first) return undefined;
    first.isRepeated = true;
    const id = first.input.requestId && random.chance(0.5) ? undefined : first.id;
    return { ...first, id };
  }

  #call(turn: Turn, made: Partial<Call>): void {
    const { world, machine, history } = this.#scene;
    const id = made.id ?? `call${this.#calls.length}`;
    const call = { ...made, id, chat: turn.chat.id, madeAfter: history.commits } as Call;
    const { life } = machine;
    this.#calls.push(call);
    world.openCalls.add(call);
    if (call.tag && !call.isRepeated) world.callByTag.set(call.tag, call);
    world.note(`${call.chat}: ${id} ${call.name} ${JSON.stringify(call.input)}`);
    turn.callsOpen++;
    turn.context.callTool(call).then(
      (result) => {
        turn.callsOpen--;
        if (life.isDead) return;
        world.note(`  ${id} ${result.ok ? "gives" : "fails:"} ${result.text.replaceAll("\n", " ").slice(0, 400)}`);
        if (result.ok) world.count(`calls of ${call.name}${call.input.operation ? ` to ${call.input.operation}` : ""}`);
        this.#endCall(call, readAnswer(result));
      },
      (error) => world.check(life.isDead, `A tool call rejected: ${error.stack}`),
    );
  }

  #endCall(call: Call, answer: ToolAnswer | undefined): void {
    this.#scene.world.openCalls.delete(call);
    this.#onCallEnded(call, answer);
  }
}
