import type { Envelope } from "../protocol/actions.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import { ROOT_CHANNEL } from "../protocol/identity.ts";
import type { Method, ParamsOf, ResultOf, RootNotifications } from "../protocol/messages.ts";
import type { ChannelKind } from "../protocol/reducers/index.ts";
import type { AnnotationsAction } from "../protocol/reducers/annotations.ts";
import type { AutomationsRequest, RunRequest } from "../protocol/reducers/automations.ts";
import type { ReviewAction } from "../protocol/requests/changes.ts";
import type { TerminalRequest } from "../protocol/requests/terminals.ts";
import type { ClientAction } from "../protocol/schemas/index.ts";
import { ConnectionError } from "./errors.ts";
import { Feeds } from "./feeds.ts";
import { Link, type RequestParams } from "./link.ts";
import { Listeners } from "./listeners.ts";
import { newId } from "./new-id.ts";
import { Outbox } from "./outbox.ts";
import { LiveSubscription, type SubscribeOptions, type Subscription } from "./subscription.ts";

export interface ConnectOptions {
  /** A `ws:`, `wss:`, `http:` or `https:` URL. */
  url: string;
  /** May be left out if the URL has `?tkn=`. */
  token?: string;
  clientId?: string;
  clientInfo?: ParamsOf<"initialize">["clientInfo"];
  /** By default the client tries for ever. */
  reconnect?: boolean | { giveUpAfterMs: number };
  /** The link counts as dead once three pings in a row go unanswered. */
  pingIntervalMs?: number;
}

export type ConnectionStatus = "connected" | "reconnecting" | "closed";

const PROTOCOL_VERSION = "1.0.0";
const DEFAULT_PING_INTERVAL_MS = 5000;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 5000;

/** Rejects if the first attempt fails. Only a connection that once stood is retried. */
export const connect = (options: ConnectOptions): Promise<Client> => Client.connect(options);

export class Client {
  readonly clientId: string;
  readonly #options: ConnectOptions;
  readonly #url: URL;
  readonly #feeds = new Feeds();
  readonly #outbox = new Outbox((link, channel) => this.#feeds.findMissing(link, channel));
  readonly #notifications = new Listeners<[method: string, params: unknown]>();
  readonly #statuses = new Listeners<[status: ConnectionStatus, cause?: Error]>();
  #state:
    | { status: "connected"; link: Link }
    | { status: "reconnecting"; attempt?: Link; retry?: ReturnType<typeof setTimeout> }
    | { status: "closed"; cause: Error } = { status: "reconnecting" };
  #lastServerSeq = 0;
  #hostVersion: string | undefined;

  private constructor(options: ConnectOptions) {
    this.#options = options;
    this.#url = socketUrl(options.url);
    this.clientId = options.clientId ?? newId();
  }

  static async connect(options: ConnectOptions): Promise<Client> {
    const client = new Client(options);
    await client.#open((link) => client.#initialize(link));
    return client;
  }

  get status(): ConnectionStatus {
    return this.#state.status;
  }

  get hostVersion(): string | undefined {
    return this.#hostVersion;
  }

  /** Waits out a reconnect before it sends. It is never sent twice: if the link drops meanwhile, it rejects. */
  async request<M extends Method>(
    method: M,
    ...[params]: Record<never, never> extends ParamsOf<M> ? [params?: RequestParams<M>] : [params: RequestParams<M>]
  ): Promise<ResultOf<M>> {
    return this.#withLink((link) => link.request(method, { ...params } as RequestParams<M>));
  }

  async subscribe<Kind extends ChannelKind>(
    kind: Kind,
    uri: string,
    options: SubscribeOptions = {},
  ): Promise<Subscription<Kind>> {
    const feed = new LiveSubscription(kind, uri, options, () => this.#feeds.remove(feed, this.#link));
    this.#feeds.add(feed);
    for (;;) {
      try {
        await this.#withLink((link) => this.#feeds.load(link, feed));
        return feed;
      } catch (error) {
        if (error instanceof ConnectionError && this.status !== "closed") continue;
        feed.close();
        throw error;
      }
    }
  }

  /** Resolves on the host's echo, by when the subscriptions hold the action. It is resent after a reconnect. */
  async dispatch(
    channel: string,
    action: ClientAction | AnnotationsAction | AutomationsRequest | RunRequest | ReviewAction | TerminalRequest,
  ): Promise<void> {
    if (this.#state.status === "closed") throw this.#state.cause;
    return this.#outbox.add(channel, action);
  }

  /** Notifications are not replayed, so ask afresh for what they describe when the status returns to `connected`. */
  onNotification<M extends keyof RootNotifications>(
    method: M,
    listener: (params: RootNotifications[M]) => void,
  ): () => void {
    // Only the root's subscribers get them. Subscribing to it fails only once the client has closed.
    const root = this.subscribe("root", ROOT_CHANNEL).catch(() => undefined);
    const remove = this.#notifications.add((name, params) => {
      if (name === method) listener(params as RootNotifications[M]);
    });
    return () => {
      remove();
      void root.then((subscription) => subscription?.close());
    };
  }

  onStatus(listener: (status: ConnectionStatus, cause?: Error) => void): () => void {
    return this.#statuses.add(listener);
  }

  /** Rejects whatever is still unanswered. The host's work goes on. */
  close(): void {
    this.#end(new ConnectionError("The client is closed."));
  }

  get #link(): Link | undefined {
    return this.#state.status === "connected" ? this.#state.link : undefined;
  }

  /** Calls `use` at once when connected, so that requests and dispatches leave in the order of their calls. */
  async #withLink<Result>(use: (link: Link) => Promise<Result>): Promise<Result> {
    while (this.#state.status === "reconnecting") {
      await new Promise<void>((resolve) => {
        const remove = this.onStatus(() => resolve(remove()));
      });
    }
    if (this.#state.status === "closed") throw this.#state.cause;
    return use(this.#state.link);
  }

  async #open(handshake: (link: Link) => Promise<void>): Promise<void> {
    let failure: ConnectionError | undefined;
    const link: Link = new Link({
      url: this.#url,
      token: this.#options.token,
      pingIntervalMs: this.#options.pingIntervalMs ?? DEFAULT_PING_INTERVAL_MS,
      onNotification: (method, params) => this.#receive(method, params),
      onClose: (error) => {
        failure = error;
        if (this.#link === link) this.#lose(error);
      },
    });
    this.#state = { status: "reconnecting", attempt: link };
    try {
      await handshake(link);
    } catch (error) {
      link.close(new ConnectionError("The handshake failed.", { cause: error }));
      throw error;
    }
    if (failure) throw failure;
    this.#state = { status: "connected", link };
    this.#outbox.use(link);
    this.#statuses.emit("connected");
  }

  async #initialize(link: Link): Promise<void> {
    const { clientId } = this;
    const params = { protocolVersions: [PROTOCOL_VERSION], clientId, clientInfo: this.#options.clientInfo };
    const { serverSeq, serverInfo } = await link.request("initialize", params);
    this.#hostVersion = serverInfo?.version;
    const reloads = this.#feeds.started().map((feed) =>
      this.#feeds.load(link, feed).catch((error: unknown) => {
        if (!(error instanceof ProtocolError)) throw error;
        feed.end(error);
      }),
    );
    await Promise.all(reloads);
    this.#lastServerSeq = serverSeq;
  }

  async #resume(link: Link): Promise<void> {
    const subscriptions = [...new Set(this.#feeds.started().map(({ uri }) => uri))];
    const params = { clientId: this.clientId, lastSeenServerSeq: this.#lastServerSeq, subscriptions };
    try {
      await link.request("reconnect", params, (result) => this.#catchUp(result, subscriptions));
    } catch (error) {
      if (!(error instanceof ProtocolError && error.code === ErrorCode.notFound)) throw error;
      await this.#initialize(link);
    }
  }

  #catchUp(result: ResultOf<"reconnect">, subscriptions: string[]): void {
    if (result.type === "replay") {
      for (const envelope of result.actions) this.#apply(envelope);
      for (const channel of result.missing) this.#feeds.endMissing(channel);
      return;
    }
    for (const channel of subscriptions) {
      const snapshot = result.snapshots.find(({ resource }) => resource === channel);
      if (snapshot) this.#feeds.reset(snapshot);
      else this.#feeds.endMissing(channel);
    }
  }

  #receive(method: string, params: unknown): void {
    if (method === "action") return this.#apply(params as Envelope);
    this.#notifications.emit(method, params);
  }

  #apply(envelope: Envelope): void {
    // Until every subscription has caught up, a later action says nothing about what the others have seen.
    if (this.#link) this.#lastServerSeq = Math.max(this.#lastServerSeq, envelope.serverSeq);
    if (envelope.rejectionReason === undefined) this.#feeds.apply(envelope);
    if (envelope.origin?.clientId === this.clientId) this.#outbox.acknowledge(envelope.origin.clientSeq, envelope);
  }

  #lose(cause: ConnectionError): void {
    const { reconnect = true } = this.#options;
    if (!reconnect) return this.#end(cause);
    this.#outbox.use(undefined);
    this.#retryLater(FIRST_RETRY_MS, Date.now() + (reconnect === true ? Infinity : reconnect.giveUpAfterMs));
    this.#statuses.emit("reconnecting", cause);
  }

  #retryLater(delayMs: number, deadline: number): void {
    const retry = () =>
      void this.#open((link) => this.#resume(link)).catch((error: Error) => {
        if (this.#state.status === "closed") return;
        if (isFinal(error) || Date.now() >= deadline) this.#end(error);
        else this.#retryLater(Math.min(delayMs * 2, LONGEST_RETRY_MS), deadline);
      });
    // The jitter keeps the clients of a restarted host from all arriving at once.
    this.#state = { status: "reconnecting", retry: setTimeout(retry, delayMs * (0.5 + Math.random() / 2)) };
  }

  #end(cause: Error): void {
    const before = this.#state;
    if (before.status === "closed") return;
    this.#state = { status: "closed", cause };
    if (before.status === "reconnecting") clearTimeout(before.retry);
    (before.status === "connected" ? before.link : before.attempt)?.close(
      new ConnectionError(cause.message, { cause }),
    );
    this.#outbox.close(cause);
    this.#feeds.endAll(cause);
    this.#statuses.emit("closed", cause);
  }
}

/** Whether trying again would only be refused again. */
const isFinal = (error: Error): boolean =>
  error instanceof ConnectionError
    ? error.status === 401 || error.status === 403
    : !(error instanceof ProtocolError && error.code === ErrorCode.internal);

function socketUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^(ws|http)s?:$/.test(url.protocol)) {
    // The text is not quoted, since it may hold a token.
    throw new ConnectionError("The host's URL must look like ws://127.0.0.1:7717.");
  }
  url.protocol = url.protocol.replace("http", "ws");
  url.hash = "";
  return url;
}
