import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { MAX_WATCHED_PATHS, MAX_WATCHES } from "../../protocol/limits.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import type { ResourceWatchAction, ResourceWatchState } from "../../protocol/reducers/resource-watch.ts";
import { attempting } from "../../workspace/files/errors.ts";
import type { Watcher } from "../../workspace/files/watcher.ts";
import type { FeatureChannel } from "../feature.ts";
import type { Host } from "../host.ts";
import type { FileAccess } from "./access.ts";
import { ChangeBatch } from "./change-batch.ts";
import { spelledPath, statOf } from "./paths.ts";

export const FIRST_SUBSCRIBER_MS = 30_000;
const BATCH_MS = 50;
const BATCH_CHANGES = 1000;

interface Watch {
  state: ResourceWatchState;
  watcher: Watcher;
  batch: ChangeBatch;
  /** Present while a batch is due. */
  cancelSending?: () => void;
}

/** The channels on which clients hear of changes to files. */
export class Watches {
  readonly #host: Host;
  readonly #access: FileAccess;
  readonly #watches = new Map<string, Watch>();
  readonly #budget = { paths: MAX_WATCHED_PATHS };
  #isClosed = false;

  constructor(host: Host, access: FileAccess) {
    this.#host = host;
    this.#access = access;
  }

  /** Gives its channel, once no change can be missed. */
  async create(clientId: string, params: ParamsOf<"createResourceWatch">): Promise<string> {
    const { uri, recursive = false, includes, excludes } = params;
    const { Watcher } = await import("../../workspace/files/watcher.ts");
    const root = this.#access.check(clientId, uri, { read: true });
    if (!statOf(root)) throw new ProtocolError(ErrorCode.notFound, `Cannot watch ${root}: it does not exist.`);
    if (this.#isClosed) throw invalid("The host is stopping.");
    if (this.#watches.size >= MAX_WATCHES) {
      throw invalid(`${MAX_WATCHES} watches are open, which is the most. Unsubscribe from one first.`);
    }

    const channel = `ahp-resource-watch:/${randomUUID()}`;
    const watch: Watch = {
      state: { root: uri, recursive, includes, excludes },
      batch: new ChangeBatch(),
      watcher: new Watcher({
        root,
        recursive,
        includes: includes?.items ?? [],
        excludes: excludes?.items ?? [],
        budget: this.#budget,
        isOffLimits: (path) => this.#access.offLimits.has(path),
        onChange: (path, type) => {
          watch.batch.add(path, type);
          this.#sendSoon(channel, watch);
        },
        onError: (err) => this.#host.log.warn({ err, root }, "a watch may miss changes"),
      }),
    };
    this.#watches.set(channel, watch);
    try {
      await attempting(`watch ${root}`, () => watch.watcher.ready);
    } catch (error) {
      await this.#end(channel);
      throw error;
    }
    this.#host.clock.after(FIRST_SUBSCRIBER_MS, () => {
      if (!this.#host.options.audience.hasSubscribers(channel)) this.release(channel);
    });
    return channel;
  }

  channel(uri: string): FeatureChannel | undefined {
    const watch = this.#watches.get(uri);
    if (!watch) return undefined;
    return {
      state: () => watch.state,
      dispatch() {
        throw invalid("Only the host sends actions on a watch's channel.");
      },
    };
  }

  release(channel: string): void {
    this.#end(channel).catch((err: unknown) => this.#host.log.warn({ err }, "a watch did not close cleanly"));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#watches.keys()].map((channel) => this.#end(channel)));
  }

  async #end(channel: string): Promise<void> {
    const watch = this.#watches.get(channel);
    this.#watches.delete(channel);
    watch?.cancelSending?.();
    await watch?.watcher.close();
  }

  #sendSoon(channel: string, watch: Watch): void {
    const { clock, ledger } = this.#host;
    watch.cancelSending ??= clock.after(BATCH_MS, () => {
      watch.cancelSending = undefined;
      // Under the root as the client spelled it, which may be by way of a link.
      const root = spelledPath(watch.state.root);
      const items = watch.batch
        .take(BATCH_CHANGES)
        .map(([path, type]) => ({ uri: pathToFileURL(join(root, path)).href, type }));
      const action: ResourceWatchAction = { type: "resourceWatch/changed", changes: { items } };
      if (items.length > 0) ledger.guarded(() => ledger.publish({ channel, action }));
      if (!watch.batch.isEmpty) this.#sendSoon(channel, watch);
    });
  }
}
