// What the parts of one simulated run share. Nothing in it comes from the host's own bookkeeping.
import type { Limits, PermissionLevel } from "../../src/protocol/extensions.ts";
import { Random } from "./random.ts";

/** A host tool call, as its agent knows it. */
export interface Call {
  chat: string;
  id: string;
  name: string;
  input: any;
  /** Unique to the text that it carries. */
  tag?: string;
  /** The number of the last commit before it. */
  madeAfter: number;
  isRepeated?: boolean;
  wasAsked?: boolean;
}

/** What the person has allowed one task. */
export interface Terms {
  limits: Limits;
  delegation: boolean;
  level?: PermissionLevel;
}

/** What the person, or a restart, is doing at this moment. */
export type Deed =
  | { kind: "remove"; id: string }
  | { kind: "stop" | "extend"; task: string }
  | { kind: "send"; terms: Terms }
  | { kind: "release"; chat: string }
  | { kind: "recover" };

export class World {
  readonly random: Random;
  readonly trace: string[] = [];
  readonly counts: Record<string, number> = {};
  failure: string | undefined;
  deed: Deed | undefined;

  /** The calls that have had no answer yet. */
  readonly openCalls = new Set<Call>();
  readonly callByTag = new Map<string, Call>();
  /** The tags of the messages that an agent took in mid-turn. */
  readonly steered = new Set<string>();
  /** The tags of the calls that the person approved. */
  readonly approved = new Set<string>();
  /** `session:tool`, for each tool that the person allowed for a session. */
  readonly allowedTools = new Set<string>();
  readonly terms = new Map<string, Terms>();
  /** The chats whose turn the person cancelled, and has not written to since. */
  readonly held = new Set<string>();

  readonly #names = new Map<string, string>();
  #tags = 0;

  constructor(seed: number) {
    this.random = new Random(`moves:${seed}`);
  }

  newTag(): string {
    return `<m${++this.#tags}>`;
  }

  /** Gives an id a short name in the trace, such as `chat3`. */
  name(id: string, name: string): void {
    this.#names.set(id, name);
  }

  note(line: string): void {
    if (!this.failure) this.trace.push(line);
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** Records the first failure and does not throw, since the host would catch it. */
  check(holds: unknown, failure: string): void {
    if (!holds) this.failure ??= failure;
  }

  readable(text: string): string {
    return text.replaceAll(
      /[\da-f]{8}-[\da-f-]{27}|(?<="|file:\/\/)\/[^"]*hostler-\w{6}/g,
      (id) => this.#names.get(id) ?? id.slice(0, 8),
    );
  }
}

/** The last, since a prompt begins with the title of its sender. */
export const tagOf = (text: string): string | undefined => text.match(/<m\d+>/g)?.at(-1);
export const idOf = (uri: string): string => uri.slice(uri.lastIndexOf("/") + 1);
