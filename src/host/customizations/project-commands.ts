import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import type { LoadedItem } from "../../agents/loaded.ts";
import type { Session } from "../../store/records.ts";
import { within } from "../clock.ts";
import type { Host } from "../host.ts";
import { tidy } from "./entries.ts";

const MAX_PROJECTS = 50;
/** Asking may start a process, and a client asks on each key. */
const FRESH_MS = 60_000;

type Place = Pick<Session, "agent" | "cwd" | "project">;

/** An agent's skills and commands in a project, for the sessions whose own runtime has yet to say. */
export class ProjectCommands {
  readonly #host: Host;
  /** The oldest first. */
  readonly #known = new Map<string, { items: Promise<LoadedItem[]>; atMs: number }>();
  readonly #asking = new Set<AbortController>();

  constructor(host: Host) {
    this.#host = host;
  }

  remember(place: Place, items: LoadedItem[] | Promise<LoadedItem[]>): void {
    this.#known.delete(keyOf(place));
    this.#known.set(keyOf(place), { items: Promise.resolve(items), atMs: this.#host.clock.now() });
    const [oldest] = this.#known.keys();
    if (oldest && this.#known.size > MAX_PROJECTS) this.#known.delete(oldest);
  }

  /** Never rejects. */
  list(place: Place): Promise<LoadedItem[]> {
    const known = this.#known.get(keyOf(place));
    if (known && this.#host.clock.now() - known.atMs < FRESH_MS) return known.items;
    const items = this.#ask(place).then((answer) => answer ?? known?.items ?? []);
    this.remember(place, items);
    return items;
  }

  close(): void {
    for (const abort of this.#asking) abort.abort();
  }

  async #ask({ agent, cwd, project }: Place): Promise<LoadedItem[] | undefined> {
    const { catalog, clock, log, timeouts } = this.#host;
    const abort = new AbortController();
    this.#asking.add(abort);
    try {
      // A scratch folder is made only for the first turn. The user's own commands work there too.
      const folder = [cwd, project].find(existsSync) ?? tmpdir();
      const asked = catalog.agent(agent).listCommands?.(folder, abort.signal);
      if (!asked) return undefined;
      return tidy(
        await within(clock, timeouts.startSeconds * 1000, asked, () => {
          abort.abort();
          throw new Error("It did not answer in time.");
        }),
      );
    } catch (err) {
      // Whatever is wrong with the agent, its first turn will say so.
      log.debug({ err, agent }, "an agent did not list its commands");
      return undefined;
    } finally {
      this.#asking.delete(abort);
    }
  }
}

const keyOf = ({ agent, project }: Place): string => `${agent} ${project}`;
