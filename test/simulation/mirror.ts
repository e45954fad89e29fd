// A client that subscribes to every session and chat, and from then on only reduces what is broadcast.
import { isDeepStrictEqual } from "node:util";
import type { Broadcast } from "../../src/host/audience.ts";
import { Meta, type PermissionLevel, type TaskInfo } from "../../src/protocol/extensions.ts";
import { reduceChat, reduceSession } from "../../src/protocol/reducers/index.ts";
import type { ChatState, SessionState } from "../../src/protocol/state.ts";
import type { Machine } from "./machine.ts";
import { idOf, type World } from "./world.ts";

export interface SeenSession {
  uri: string;
  state: SessionState;
  isDeleted?: boolean;
}

export interface SeenChat {
  id: string;
  uri: string;
  session: SeenSession;
  ancestors: SeenChat[];
  state: ChatState;
  isDeleted?: boolean;
}

export const levelOf = ({ session }: SeenChat) => session.state.config!.values.permissionLevel as PermissionLevel;

export class Mirror {
  readonly sessions = new Map<string, SeenSession>();
  readonly chats = new Map<string, SeenChat>();
  /** Whether each task was quiet when last read. One that has been announced since is absent. */
  readonly #wasQuiet = new Map<string, boolean>();
  readonly #world: World;
  readonly #machine: Machine;

  constructor(world: World, machine: Machine) {
    this.#world = world;
    this.#machine = machine;
  }

  liveChats(): SeenChat[] {
    return [...this.chats.values()].filter(({ isDeleted }) => !isDeleted);
  }

  chatAt(link: string): SeenChat {
    const [session, chat] = idOf(link).split("?chat=");
    return this.chats.get(chat ?? idOf(this.sessions.get(session!)!.state.defaultChat!))!;
  }

  /** Absent once all its chats have been deleted. */
  task(id: string): TaskInfo | undefined {
    try {
      return this.#machine.request("x-hostler/task", { target: id });
    } catch (error) {
      if (/There is no/.test(error.message)) return undefined;
      throw error;
    }
  }

  /** Returns the chats that are new. */
  follow(broadcasts: Broadcast[]): SeenChat[] {
    const changed = new Set<string>();
    for (const broadcast of broadcasts) {
      if (broadcast.kind === "notification") this.#wasQuiet.delete(broadcast.params.task);
      else if (broadcast.kind === "closed") this.#at(broadcast.channel)!.isDeleted = true;
      else if (!broadcast.only) {
        const { channel, action } = broadcast.envelope;
        const isSession = channel.startsWith("ahp-session:");
        const seen = this.#at(channel);
        if (seen) seen.state = (isSession ? reduceSession : reduceChat)(seen.state, action);
        if (isSession) changed.add(channel);
      }
    }
    return [...changed].flatMap((uri) => this.#subscribe(uri));
  }

  checkSnapshots(): void {
    // AHP has no chat action for a title.
    const plain = (state: object) => JSON.parse(JSON.stringify("turns" in state ? { ...state, title: "" } : state));
    for (const { uri, state, isDeleted } of [...this.sessions.values(), ...this.chats.values()]) {
      if (isDeleted) continue;
      const [own, hosts] = [plain(state), plain(this.#machine.snapshot(uri))];
      if (isDeepStrictEqual(own, hosts)) continue;
      this.#world.check(
        false,
        `A client's ${uri} is not the host's.\n${JSON.stringify(own)}\n${JSON.stringify(hosts)}`,
      );
    }
  }

  /** `hostler run` reads a task only when it is announced, so it would hang on one that went quiet in silence. */
  checkAnnouncements(): void {
    for (const id of this.#world.terms.keys()) {
      if (this.#wasQuiet.get(id)) continue;
      const quiet = this.task(id)?.quiet ?? true;
      this.#world.check(!quiet || !this.#wasQuiet.has(id), `${id} went quiet without being announced.`);
      this.#wasQuiet.set(id, quiet);
    }
  }

  #at(channel: string): SeenSession | SeenChat | undefined {
    return this.sessions.get(idOf(channel)) ?? this.chats.get(idOf(channel));
  }

  #subscribe(uri: string): SeenChat[] {
    const session = this.sessions.get(idOf(uri)) ?? { uri, state: this.#machine.snapshot(uri) };
    this.sessions.set(idOf(uri), session);
    const unknown = session.state.chats.filter(({ resource }) => !this.chats.has(idOf(resource)));
    return unknown.map(({ resource }) => {
      const state = this.#machine.snapshot(resource);
      const parent = this.chats.get(idOf(state._meta?.[Meta.parent]?.chat ?? ""));
      const chat = {
        id: idOf(resource),
        uri: resource,
        session,
        state,
        ancestors: parent ? [...parent.ancestors, parent] : [],
      };
      this.chats.set(chat.id, chat);
      this.#world.name(chat.id, `chat${this.chats.size}`);
      if (resource === session.state.defaultChat) this.#world.name(idOf(uri), `session${this.chats.size}`);
      return chat;
    });
  }
}
