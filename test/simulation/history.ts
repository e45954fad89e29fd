// Reads each commit's broadcasts as what happened to messages and turns.
import type { Broadcast } from "../../src/host/audience.ts";
import { Meta } from "../../src/protocol/extensions.ts";
import type { Message } from "../../src/protocol/state.ts";
import type { Mirror, SeenChat } from "./mirror.ts";
import { idOf, tagOf, type World } from "./world.ts";

export interface SeenMessage {
  id: string;
  chat: SeenChat;
  text: string;
  tag?: string;
  /** Absent for a person's message and for a notice. */
  from?: SeenChat;
  /** For a notice. */
  notice?: { about: SeenChat; of: "end" | "need" | "deletion"; wasRunning: boolean };
  /** It goes back to a chat that gave its sender work in this task. */
  isReply: boolean;
  steers: boolean;
  task: string;
  path: string[];
  /** The number of the commit that brought it. */
  arrivedIn: number;
  /** The person has moved it, or moved others past it. */
  wasReordered?: boolean;
}

export interface SeenTurn {
  id: string;
  chat: SeenChat;
  text: string;
  task: string;
  path: string[];
  /** How often it was started or resumed, and how often an agent was then sent it. */
  goes: number;
  sends: number;
  /** It was sent since it last started or resumed. */
  isWithAgent?: boolean;
}

export type Happening =
  | { kind: "arrived"; message: SeenMessage }
  /** It left the inbox without starting a turn. */
  | { kind: "vanished"; message: SeenMessage }
  | { kind: "started"; turn: SeenTurn; messages: SeenMessage[]; overtaken: SeenMessage[]; byPerson: boolean }
  | { kind: "resumed"; turn: SeenTurn }
  | { kind: "ended"; turn: SeenTurn; how: string };

export function isBeingTakenBack({ openCalls }: World, { id, from }: SeenMessage): boolean {
  return [...openCalls].some(
    ({ chat, input }) => chat === from?.id && input.operation === "cancel" && input.messageId === id,
  );
}

export class History {
  commits = 0;
  readonly byTag = new Map<string, SeenMessage>();
  readonly removedTags = new Set<string | undefined>();
  /** In order of arrival. */
  readonly waiting = new Map<string, SeenMessage>();
  readonly running = new Map<SeenChat, SeenTurn>();
  readonly turns = new Map<string, SeenTurn>();
  /** The messages that gave work, less those that their senders took back. */
  readonly #work = new Set<SeenMessage>();
  readonly #world: World;
  readonly #mirror: Mirror;

  constructor(world: World, mirror: Mirror) {
    this.#world = world;
    this.#mirror = mirror;
  }

  inboxOf(chat: SeenChat): SeenMessage[] {
    return [...this.waiting.values()].filter((message) => message.chat === chat);
  }

  read(broadcasts: Broadcast[]): Happening[] {
    this.commits++;
    const happenings: Happening[] = [];
    /** Removed, but this commit may yet put them back or start a turn for them. */
    const removed = new Map<string, SeenMessage>();
    for (const { envelope, only } of broadcasts) {
      const chat = envelope && !only && this.#mirror.chats.get(idOf(envelope.channel));
      if (!chat) continue;
      const { action, origin } = envelope;
      switch (action.type) {
        case "chat/pendingMessageSet": {
          const known = this.waiting.get(action.id);
          if (known) known.text = action.message.text;
          else happenings.push(this.#arrive(chat, action.id, action.message, action.kind === "steering"));
          removed.delete(action.id);
          break;
        }
        case "chat/pendingMessageRemoved":
          removed.set(action.id, this.waiting.get(action.id)!);
          break;
        case "chat/queuedMessagesReordered":
          if (origin) for (const message of this.inboxOf(chat)) message.wasReordered = true;
          break;
        case "chat/turnStarted":
          if (!action.queuedMessageId) {
            happenings.push(this.#arrive(chat, action.turnId, action.message, false));
            removed.set(action.turnId, this.waiting.get(action.turnId)!);
          }
          happenings.push(this.#start(chat, action, removed, origin !== undefined));
          break;
        case "chat/turnResume":
          this.running.set(chat, this.turns.get(action.turnId)!);
          this.running.get(chat)!.goes++;
          happenings.push({ kind: "resumed", turn: this.running.get(chat)! });
          this.#world.note(`    ${chat.id} resumes`);
          this.#world.count("turns resumed");
          break;
        case "chat/turnComplete":
        case "chat/turnCancelled":
        case "chat/error":
          happenings.push(this.#end(chat, action.part?.error.errorType ?? action.type.slice(9).toLowerCase()));
      }
    }
    for (const message of this.waiting.values()) {
      if (!removed.has(message.id) && !message.chat.isDeleted) continue;
      this.waiting.delete(message.id);
      if (this.#world.deed || !this.#world.steered.has(message.tag!)) this.removedTags.add(message.tag);
      if (isBeingTakenBack(this.#world, message) && !this.#world.steered.has(message.tag!)) this.#work.delete(message);
      this.#world.note(`    ${message.chat.id} loses ${message.tag ?? `notice ${message.id}`}`);
      happenings.push({ kind: "vanished", message });
    }
    return happenings;
  }

  #arrive(chat: SeenChat, id: string, { text, _meta }: Message, steers: boolean): Happening {
    const { [Meta.sender]: sender, [Meta.cause]: cause } = _meta as any;
    const from = sender.chat && this.#mirror.chats.get(idOf(sender.chat));
    const notice = sender.kind === "host" ? this.#readNotice(text) : undefined;
    const isReply = [...this.#work].some(
      (work) => work.task === cause.task && work.from === chat && work.chat === from,
    );
    const tag = notice ? undefined : tagOf(text);
    const message = { ...cause, id, chat, text, tag, from, notice, isReply, steers, arrivedIn: this.commits };
    if (tag) {
      this.#world.check(!this.byTag.has(tag), `${tag} was stored twice.`);
      this.byTag.set(tag, message);
    }
    this.waiting.set(id, message);
    if (from && !isReply) this.#work.add(message);
    const what = notice ? `notice ${id} of the ${notice.of} of ${notice.about.id}` : `${steers ? "steer " : ""}${tag}`;
    this.#world.note(`    ${chat.id} gets ${what} in ${cause.task}`);
    this.#world.count(notice ? `notices of ${notice.of}` : from ? "messages from agents" : "messages from the person");
    return { kind: "arrived", message };
  }

  #readNotice(text: string): SeenMessage["notice"] {
    const [, link, verb] = /(agent-host-session:[^\s)]+)\)+ (\w+ \w+)/.exec(text)!;
    const about = this.#mirror.chatAt(link!);
    const of = verb === "needs the" ? "need" : verb === "was deleted" ? "deletion" : "end";
    return { about, of, wasRunning: this.running.has(about) };
  }

  #start(chat: SeenChat, action: any, removed: Map<string, SeenMessage>, byPerson: boolean): Happening {
    const own = [...removed.values()].filter((message) => message.chat === chat);
    const messages = own.slice(own.findIndex(({ id }) => id === (action.queuedMessageId ?? action.turnId)));
    const inbox = this.inboxOf(chat);
    const earlier = inbox.slice(0, inbox.indexOf(messages.at(-1)!));
    const overtaken = earlier.filter(({ id }) => !removed.has(id));
    for (const { id } of messages) {
      this.waiting.delete(id);
      removed.delete(id);
    }
    const { text, _meta } = action.message;
    const turn = { ..._meta[Meta.cause], id: action.turnId, chat, text, goes: 1, sends: 0 };
    this.#world.check(!this.running.has(chat), `${chat.id} runs two turns at once.`);
    this.running.set(chat, turn);
    this.turns.set(turn.id, turn);
    this.#world.note(`    ${chat.id} starts on ${messages.map(({ tag, id }) => tag ?? `notice ${id}`).join(", ")}`);
    if (messages.length > 1) this.#world.count("turns for several notices");
    return { kind: "started", turn, messages, overtaken, byPerson };
  }

  #end(chat: SeenChat, how: string): Happening {
    const turn = this.running.get(chat)!;
    this.running.delete(chat);
    turn.isWithAgent = false;
    this.#world.note(`    ${chat.id} ends: ${how}`);
    this.#world.count(`turns ended: ${how}`);
    return { kind: "ended", turn, how };
  }
}
