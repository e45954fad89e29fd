// A person at a chat: what happens there is shown, and what they type is sent.
import { oneLine } from "../../client/harmless.ts";
import {
  type ChatPhase,
  type Client,
  ConnectionError,
  isOver,
  messageOf,
  type OpenSession,
  queueMessage,
  type Subscription,
  type TaskChat,
  taskOf,
  turnsOf,
  userMessage,
} from "../../client/index.ts";
import type { HostOptions } from "../connection.ts";
import { Conversation } from "../conversation.ts";
import { ExitCode, ExitError } from "../exit.ts";
import { commandLine } from "../format.ts";
import { Inquiries } from "../inquiries.ts";
import { resumeChat } from "../resume-chat.ts";
import { headingOf, idOf } from "../session-view.ts";
import { LineEditor } from "./line-editor.ts";
import { OpenTasks } from "./open-tasks.ts";

const HELP = `Enter        sends, or queues behind a running turn. End a line with \\ to go on in the next.
/steer TEXT  hands a message to the running turn.
/resume      takes up a failed turn, and lets queued messages run after a stop.
Ctrl-C       clears the line, or else stops the work, or else detaches.
Ctrl-D       detaches, and leaves the work running. So does /detach.
Any other /command goes to the agent.`;

const AT_WORK: ChatPhase[] = ["running", "waiting", "needsPerson", "queued"];

export class Attachment {
  readonly #client: Client;
  readonly #view: OpenSession;
  readonly #chat: Subscription<"chat">;
  readonly #options: HostOptions;
  readonly #editor: LineEditor;
  readonly #conversation: Conversation;
  readonly #tasks: OpenTasks;
  readonly #inquiries: Inquiries;
  readonly #ended = new AbortController();
  #failure: Error | undefined;
  #shownLimit: string | undefined;
  #isAsking = false;
  #isStale = true;
  #wake = (): void => {};

  constructor(client: Client, view: OpenSession, options: HostOptions) {
    this.#client = client;
    this.#view = view;
    this.#chat = view.chat;
    this.#options = options;
    const history = turnsOf(view.chat.state).flatMap(({ message: { text, origin } }) =>
      origin.kind === "user" && text === oneLine(text) ? text : [],
    );
    this.#editor = new LineEditor(history.toReversed(), {
      onMessage: (text) => this.#attempt(this.#obey(text)),
      onInterrupt: this.#interrupt,
      onEnd: () => this.#end(),
    });
    this.#conversation = new Conversation(this.#editor);
    this.#tasks = new OpenTasks(client, view.chat.state, this.#touch);
    this.#inquiries = new Inquiries(client, options, this.#touch);
  }

  /** Resolves when the person detaches. */
  async run(): Promise<void> {
    this.#conversation.note(headingOf(this.#view), "cyan");
    this.#conversation.note("Ctrl-C stops the work, Ctrl-D detaches, and /help says more.\n");
    this.#show();
    this.#listen();
    this.#editor.open();
    try {
      while (!this.#ended.signal.aborted) {
        if (!this.#isStale) await new Promise<void>((resolve) => (this.#wake = resolve));
        this.#isStale = false;
        if (this.#client.status === "connected") await this.#attend();
      }
    } finally {
      this.#editor.close();
      this.#conversation.endLine();
    }
    if (this.#failure) throw this.#failure;
    this.#conversation.note(`Detached. Return with \`${commandLine(this.#options, "attach", idOf(this.#view))}\`.`);
  }

  #listen(): void {
    this.#chat.onChange(() => this.#show());
    const deleted = new ExitError(ExitCode.cancelled, "The chat was deleted.");
    const { session } = this.#view;
    this.#client.onNotification(
      "root/sessionRemoved",
      (removed) => removed.session === session.uri && this.#end(deleted),
    );
    session.onChange(({ chats }) => chats.some(({ resource }) => resource === this.#chat.uri) || this.#end(deleted));
    this.#chat
      .until(() => false)
      .catch((error: unknown) => this.#end(error instanceof ConnectionError ? error : deleted));
    this.#client.onStatus((status) => {
      if (status === "closed") return;
      this.#conversation.note(status === "connected" ? "Connected again." : "Lost the host. Trying to reconnect…");
      this.#touch();
    });
    // While a question is asked the terminal edits the line, and so sends a signal for Ctrl-C.
    process.on("SIGINT", this.#interrupt);
    process.stdin.on("end", () => this.#end());
  }

  #show(): void {
    const { activeTurn, queuedMessages = [] } = this.#chat.state;
    this.#tasks.add(activeTurn && taskOf(activeTurn));
    // Streaming would write over the question.
    if (!this.#isAsking) this.#conversation.show(this.#chat.state);
    const queued = queuedMessages.filter(({ message }) => message.text !== this.#conversation.typed).length;
    const facts = [activeTurn && "working", queued > 0 && `${queued} queued`];
    const label = facts.filter(Boolean).join(", ");
    this.#editor.setLabel(label ? `(${label}) > ` : "> ");
  }

  /** Tells of a limit, and asks what any chat of the open tasks needs. */
  async #attend(): Promise<void> {
    try {
      for (const task of await this.#tasks.read()) {
        const limit = task.limitReached?.message;
        if (limit && limit !== this.#shownLimit) this.#conversation.note(oneLine((this.#shownLimit = limit)), "yellow");
        const raise = await this.#inquiries.next(task, this.#ended.signal);
        if (raise) return await this.#ask(raise);
      }
    } catch (error) {
      if (!(error instanceof ConnectionError)) throw error; // else it is tried again after the reconnect
    }
  }

  async #ask(raise: () => Promise<void>): Promise<void> {
    this.#editor.close();
    this.#conversation.endLine();
    this.#isAsking = true;
    try {
      await raise();
    } finally {
      this.#isAsking = false;
      this.#show();
      if (!this.#ended.signal.aborted) this.#editor.open();
    }
  }

  async #obey(text: string): Promise<void> {
    const [, command, rest = ""] = /^\/(help|detach|resume|steer)(?:\s+([^]*))?$/.exec(text) ?? [];
    if (command === "detach") return this.#end();
    if (command === "resume") return this.#conversation.note((await resumeChat(this.#client, this.#chat)).report);
    if (command && !(command === "steer" && rest)) return this.#conversation.note(HELP);

    const isRunning = this.#chat.state.activeTurn !== undefined;
    const kind = command && isRunning ? "steering" : "queued";
    if (!isRunning) this.#conversation.typed = command ? rest : text;
    await queueMessage(this.#client, this.#chat.uri, userMessage(command ? rest : text), kind);
    if (isRunning) this.#conversation.note(command ? "Sent to the running turn." : "Queued behind the running turn.");
  }

  readonly #interrupt = (): void => {
    if (this.#client.status === "connected") this.#attempt(this.#stop());
    else this.#end();
  };

  /** In a task that began elsewhere, only this chat's share is stopped. */
  async #stop(): Promise<void> {
    const { uri } = this.#chat;
    const isAtWork = ({ chat, phase }: TaskChat) => chat === uri && AT_WORK.includes(phase);
    const running = (await this.#tasks.read()).filter(
      (task) => !isOver(task) && (task.chats[0]?.chat === uri || task.chats.some(isAtWork)),
    );
    if (running.length === 0) return this.#end();
    for (const { id, chats } of running) {
      await this.#client.request("x-hostler/stopTask", {
        target: id,
        branch: chats[0]?.chat === uri ? undefined : uri,
      });
    }
    this.#conversation.note("Stopped the work.");
  }

  /** A refusal ends nothing: the message is still in the input history. */
  #attempt(action: Promise<void>): void {
    action.catch((error: unknown) => {
      if (!this.#ended.signal.aborted) this.#conversation.note(oneLine(messageOf(error)), "red");
    });
  }

  readonly #touch = (): void => {
    this.#isStale = true;
    this.#wake();
  };

  #end(failure?: Error): void {
    if (this.#ended.signal.aborted) return;
    this.#failure = failure;
    this.#ended.abort();
    this.#touch();
  }
}
