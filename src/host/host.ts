import type { Logger } from "pino";
import type { Agent, AgentCredential, HostToolCall, HostToolDefinition, HostToolResult } from "../agents/agent.ts";
import { Catalog } from "../agents/models/catalog.ts";
import type { Supervisor } from "../agents/process/supervisor.ts";
import type { Settings } from "../config/settings.ts";
import { DEFAULT_LIMITS, type Limits } from "../protocol/extensions.ts";
import type { AgentId, ChatId } from "../protocol/identity.ts";
import type { Store } from "../store/store.ts";
import type { Audience } from "./audience.ts";
import { Changesets } from "./changes/changesets.ts";
import { ClientTools } from "./client-tools/client-tools.ts";
import { type Clock, within } from "./clock.ts";
import { Confirmations } from "./confirmations.ts";
import { Customizations } from "./customizations/customizations.ts";
import { Waits } from "./delegation/waits.ts";
import { Erasure } from "./erasure.ts";
import type { Feature } from "./feature.ts";
import type { FleetRoute } from "./fleet-route.ts";
import { Health } from "./health.ts";
import { HandOvers } from "./imports/hand-overs.ts";
import { Ledger } from "./ledger/ledger.ts";
import { OutsideCallers } from "./outside/callers.ts";
import { PushedTokens } from "./pushed-tokens.ts";
import { Questions } from "./questions.ts";
import { Resources } from "./resources/resources.ts";
import { Annotations } from "./review/annotations.ts";
import { announceAgents } from "./root.ts";
import { IdlePool } from "./runtime/idle-pool.ts";
import { Runners } from "./runtime/runners.ts";
import { Scheduler } from "./scheduler.ts";
import { Search } from "./search/search.ts";
import { Terminals } from "./terminals/terminals.ts";
import { TurnLog } from "./turn-log.ts";
import { endOverlongTurn } from "./turns.ts";
import { Worktrees } from "./worktrees/worktrees.ts";

const DEFAULT_TIMEOUTS = { startSeconds: 60, cancelSeconds: 5, silenceSeconds: 60, idleSeconds: 300 };
/** What has not stopped by then is left to the supervisor, which needs at most four seconds more. */
const CLOSE_MS = 5000;

export interface HostTools {
  definitions(caller: Agent | "outside"): HostToolDefinition[];
  /** Never rejects: a refusal is a failed result. */
  call(caller: ChatId, call: HostToolCall, controls?: CallControls): Promise<HostToolResult>;
}

/** For a caller that can give up on one call, or go away, while its turn runs on. */
export interface CallControls {
  signal: AbortSignal;
  /** Hears why the call is taking long, in words for the person. */
  onProgress: (message: string) => void;
}

export interface ToolCaller {
  tools: HostToolDefinition[];
  callTool(call: HostToolCall, controls?: CallControls): Promise<HostToolResult>;
}

export interface HostOptions {
  store: Store;
  clock: Clock;
  log: Logger;
  audience: Audience;
  agents: ReadonlyMap<AgentId, Agent>;
  /** Read it at each use, and `env` too: an edit of the file replaces them. */
  readonly settings: Settings;
  defaultAgent(): AgentId;
  /** Holds the token and the database, so nothing in it is ever served. */
  dataFolder: string;
  /** For the host's own commands, such as git and shells. It has none of the host's secrets. */
  readonly env: Record<string, string>;
  /** The same, with the variables that hold the secrets of notifications. */
  notificationEnv: Record<string, string>;
  supervisor: Pick<Supervisor, "spawn" | "track" | "commandMarks">;
  /** Names the working directory of a session that is given none. */
  scratchFolder(): string;
  agentFingerprint(agent: AgentId): string;
  /** Makes a token that stands for one conversation, and reaches its tools over MCP. */
  issueCredential(caller: ToolCaller): AgentCredential & { revoke: () => void };
  createTools(host: Host): HostTools;
}

/** What lives as long as the host does. The functions in this folder take it as their first argument. */
export class Host {
  readonly options: HostOptions;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Logger;
  readonly ledger: Ledger;
  readonly catalog: Catalog;
  readonly tools: HostTools;
  readonly idlePool: IdlePool;
  readonly health = new Health(this);
  readonly erasure = new Erasure(this);
  readonly turnLog = new TurnLog(this);
  readonly scheduler = new Scheduler(this);
  readonly runners = new Runners(this);
  readonly confirmations = new Confirmations(this);
  readonly questions = new Questions(this);
  readonly waits = new Waits(this);
  readonly outside = new OutsideCallers(this);
  readonly clientTools = new ClientTools(this);
  readonly worktrees = new Worktrees(this);
  readonly changesets = new Changesets(this);
  readonly terminals = new Terminals(this);
  readonly resources = new Resources(this);
  readonly annotations = new Annotations(this);
  readonly customizations = new Customizations(this);
  readonly search = new Search(this);
  readonly handOvers = new HandOvers(this);
  readonly pushedTokens = new PushedTokens(this);
  /** In the order in which they prepare for a turn. They wind up after one in the opposite order. */
  readonly features: Feature[] = [
    this.health,
    this.erasure,
    this.worktrees,
    this.changesets,
    this.terminals,
    this.resources,
    this.annotations,
    this.customizations,
    this.pushedTokens,
    this.search,
    this.handOvers,
  ];
  /** The chats of which some client was given only the last turns. */
  readonly partlyServed = new Set<ChatId>();
  /** Absent unless it has joined one. Joining and leaving replace it. */
  fleet: FleetRoute | undefined;

  constructor(options: HostOptions) {
    this.options = options;
    this.store = options.store;
    this.clock = options.clock;
    this.log = options.log;
    this.idlePool = new IdlePool(options.clock, () => this.timeouts.idleSeconds * 1000);
    this.ledger = new Ledger(options);
    // Not in the middle of whatever is writing to that turn.
    this.ledger.onOverlongTurn = (chat, turnId) =>
      queueMicrotask(() => this.ledger.guarded(() => endOverlongTurn(this, chat, turnId)));
    this.catalog = new Catalog({
      agents: options.agents,
      facts: options.store.facts,
      now: () => options.clock.now(),
      probeTimeoutMs: () => this.timeouts.startSeconds * 1000,
      fingerprint: (agent) => options.agentFingerprint(agent),
      token: (agent) => this.pushedTokens.tokenFor(agent),
      onChange: () => {
        this.ledger.guarded(() => announceAgents(this));
        this.fleet?.agentsChanged();
      },
    });
    this.tools = options.createTools(this);
  }

  get limits(): Limits {
    return { ...DEFAULT_LIMITS, ...this.options.settings.limits };
  }

  get timeouts(): typeof DEFAULT_TIMEOUTS {
    return { ...DEFAULT_TIMEOUTS, ...this.options.settings.timeouts };
  }

  /** Leaves running turns as they are: the next start finds them cut off, just as after a crash. */
  async close(): Promise<void> {
    this.ledger.guarded(() => this.ledger.flush());
    this.catalog.close();
    await within(this.clock, CLOSE_MS, this.#closeParts(), () => this.log.warn("some work did not stop in time"));
  }

  async #closeParts(): Promise<void> {
    await this.runners.close();
    await Promise.allSettled(this.features.map(async (feature) => feature.close?.()));
    await Promise.allSettled([...this.options.agents.values()].map(async (agent) => agent.close?.()));
  }
}
