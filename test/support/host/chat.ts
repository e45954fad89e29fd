// Drives one chat as a person would, through the public client.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { cancelTurn, chatUri, Choice, queueMessage, startTurn, userMessage } from "../../../src/client/index.ts";
import type * as Ahp from "../../../src/client/index.ts";

export interface SendOptions extends Ahp.PromptOptions {
  attachments?: Ahp.Attachment[];
}

export type PendingCall = Extract<Ahp.ToolCall, { status: "pending-confirmation" }>;

export function toolCalls(turn: Ahp.Turn | Ahp.ActiveTurn | undefined): Ahp.ToolCall[] {
  return turn?.responseParts.flatMap((part) => (part.kind === "toolCall" ? part.toolCall : [])) ?? [];
}

export class TestChat {
  readonly client: Ahp.Client;
  readonly session: Ahp.Subscription<"session">;
  readonly feed: Ahp.Subscription<"chat">;
  readonly #model: string | undefined;

  constructor(client: Ahp.Client, session: TestChat["session"], feed: TestChat["feed"], model?: string) {
    this.client = client;
    this.session = session;
    this.feed = feed;
    this.#model = model;
  }

  static async attach(client: Ahp.Client, target: string): Promise<TestChat> {
    const { session, chat } = await client.request("x-hostler/resolveTarget", { target });
    return new TestChat(client, await client.subscribe("session", session), await client.subscribe("chat", chat));
  }

  get uri(): string {
    return this.feed.uri;
  }

  get state(): Ahp.ChatState {
    return this.feed.state;
  }

  get folder(): string {
    return fileURLToPath(this.session.state.workingDirectories![0]!);
  }

  dispatch(action: Ahp.ClientAction): Promise<void> {
    return this.client.dispatch(this.uri, action);
  }

  /** Starts a turn and returns its id. */
  start(text: string, options?: SendOptions): Promise<string> {
    return startTurn(this.client, this.uri, this.#message(text, options));
  }

  /** Runs a turn in which nobody is to be asked anything. */
  async send(text: string, options?: SendOptions): Promise<Ahp.Turn> {
    const { turn } = await this.sendAnswering(text, options, (call) => {
      throw new Error(`The turn asked for a confirmation: ${JSON.stringify(call)}`);
    });
    return turn;
  }

  /** Runs a turn, confirming each call with the choice that `choose` makes. */
  async sendAnswering(
    text: string,
    options: SendOptions | undefined,
    choose: (call: PendingCall) => string | Promise<string>,
  ): Promise<{ turn: Ahp.Turn; asked: PendingCall[] }> {
    const turnId = await this.start(text, options);
    const asked: PendingCall[] = [];
    for (;;) {
      const next = await this.feed.until(() => this.#turn(turnId) ?? this.#pendingCall());
      if ("responseParts" in next) return { turn: next, asked };
      asked.push(next);
      await this.confirm(next, await choose(next));
    }
  }

  /** Returns the message's id. */
  queue(text: string, kind?: Ahp.PendingKind): Promise<string> {
    return queueMessage(this.client, this.uri, this.#message(text), kind);
  }

  ended(turnId: string): Promise<Ahp.Turn> {
    return this.feed.until(() => this.#turn(turnId));
  }

  /** Waits for the end of the turn whose message holds `text`, whoever sent it. */
  answered(text: string): Promise<Ahp.Turn> {
    return this.feed.until(({ turns }) => turns.find(({ message }) => message.text.includes(text)));
  }

  async idle(): Promise<void> {
    await this.feed.until(({ activeTurn, queuedMessages }) => !activeTurn && !queuedMessages?.length);
  }

  async cancel(): Promise<Ahp.Turn> {
    const turn = this.state.activeTurn!;
    await cancelTurn(this.client, this.uri, turn);
    return this.ended(turn.id);
  }

  /** The call that the running turn wants confirmed. Fails if the turn ends first. */
  confirmation(): Promise<PendingCall> {
    return this.#duringTurn("a confirmation", () => this.#pendingCall());
  }

  confirm({ toolCallId }: PendingCall, choice: string): Promise<void> {
    const verdict =
      choice === Choice.deny
        ? ({ approved: false, reason: "denied" } as const)
        : ({ approved: true, confirmed: "user-action" } as const);
    const turnId = this.state.activeTurn!.id;
    return this.dispatch({ type: "chat/toolCallConfirmed", turnId, toolCallId, selectedOptionId: choice, ...verdict });
  }

  async approve(choice: string = Choice.allowOnce): Promise<void> {
    await this.confirm(await this.confirmation(), choice);
  }

  async deny(): Promise<void> {
    await this.confirm(await this.confirmation(), Choice.deny);
  }

  /** What the running turn asks the person. Fails if the turn ends first. */
  question(): Promise<Ahp.InputRequest> {
    const open = () =>
      this.state.activeTurn?.responseParts.flatMap((part) =>
        part.kind === "inputRequest" && !part.response ? part.request : [],
      )[0];
    return this.#duringTurn("a question", open);
  }

  /** Picks the option with this label for the first question. */
  async answer(label: string): Promise<void> {
    const { id: requestId, questions } = await this.question();
    const question = questions![0]!;
    const option = "options" in question ? question.options.find((option) => option.label === label) : undefined;
    if (!option) throw new Error(`"${label}" is not offered: ${JSON.stringify(question)}`);
    const answers = { [question.id]: { state: "submitted", value: { kind: "selected", value: option.id } } } as const;
    await this.dispatch({ type: "chat/inputCompleted", requestId, response: "accept", answers });
  }

  setLevel(permissionLevel: Ahp.PermissionLevel): Promise<void> {
    return this.client.dispatch(this.session.uri, { type: "session/configChanged", config: { permissionLevel } });
  }

  /** Adds a chat to the session: an empty one, a fork or a side chat. */
  async createPeer(source?: Ahp.ChatSource): Promise<TestChat> {
    const chat = chatUri(randomUUID());
    await this.client.request("createChat", { channel: this.session.uri, chat, source });
    return new TestChat(this.client, this.session, await this.client.subscribe("chat", chat), this.#model);
  }

  async disposeSession(): Promise<void> {
    await this.client.request("disposeSession", { channel: this.session.uri });
  }

  #message(text: string, { attachments, model = this.#model, ...options }: SendOptions = {}): Ahp.Message {
    return { ...userMessage(text, { ...options, model }), attachments };
  }

  #turn(turnId: string): Ahp.Turn | undefined {
    return this.state.turns.find(({ id }) => id === turnId);
  }

  #pendingCall(): PendingCall | undefined {
    return toolCalls(this.state.activeTurn).find((call) => call.status === "pending-confirmation");
  }

  async #duringTurn<Found>(what: string, find: () => Found | undefined): Promise<Found> {
    return this.feed.until(({ activeTurn, turns }) => {
      if (!activeTurn) throw new Error(`The turn ended without ${what}: ${JSON.stringify(turns.at(-1), null, 2)}`);
      return find();
    });
  }
}
