import { homedir } from "node:os";
import { join } from "node:path";
import packageJson from "../../package.json" with { type: "json" };
import type { Agent } from "../agents/agent.ts";
import { agentEnvironment, vendorVariables } from "../agents/environment.ts";
import { Supervisor } from "../agents/process/supervisor.ts";
import { checkAgentSettings } from "../agents/registry.ts";
import { Runtimes } from "../agents/runtimes.ts";
import { Automations } from "../automations/automations.ts";
import { agentCredentialEnv, mcpUrlOf } from "../config/agent-credential.ts";
import { dataFolder as findDataFolder, runtimesFolder } from "../config/folders.ts";
import { DEFAULT_PORT, writeHostRecord } from "../config/host-record.ts";
import { isLoopback } from "../config/loopback.ts";
import { makePrivate } from "../config/private-folder.ts";
import { unsetVariables } from "../config/setting-variables.ts";
import { ensureToken, renewToken } from "../config/token.ts";
import { systemClock } from "../host/clock.ts";
import { deferred } from "../host/deferred.ts";
import { Host } from "../host/host.ts";
import { Installer } from "../host/installer.ts";
import { recover } from "../host/recovery.ts";
import { Access } from "../server/access.ts";
import { Gate } from "../server/gate.ts";
import { Hub } from "../server/hub.ts";
import { Server } from "../server/server.ts";
import { Site } from "../server/site.ts";
import { openStore } from "../store/store.ts";
import { createTools } from "../tools/index.ts";
import { agentRoster } from "./agent-roster.ts";
import { claimDataFolder, explainFolderError } from "./data-folder.ts";
import { FleetSeat } from "./fleet-seat.ts";
import type { ListenOptions } from "./listen-options.ts";
import { planPorts } from "./listen.ts";
import { LiveSettings } from "./live-settings.ts";
import { createLog } from "./log.ts";

/** By then the command or window that started the host has had its first answers. */
const SETTLED_MS = 1000;

export interface StartOptions extends ListenOptions {
  /** The default is HOSTLER_DATA, or else the platform's data folder for this process's user, whatever HOME `env` has. */
  dataFolder?: string;
  /** The default is HOSTLER_TOKEN, or else one that is kept in the data folder. */
  token?: string;
  /** What the host reads, and passes on to its agents. The default is this process's. */
  env?: Record<string, string | undefined>;
  /** Agents of your own, by name. One with a built-in agent's name takes its place. */
  agents?: Record<string, Agent>;
}

export interface RunningHost {
  url: string;
  /** Where it listens with TLS, if it does. */
  tlsUrl?: string;
  /** As it was at the start. */
  token: string;
  dataFolder: string;
  /** Ends every agent process. Turns that were running read as interrupted after the next start. */
  close(): Promise<void>;
  /** Resolves once it has closed, which a client can ask for too. */
  closed: Promise<void>;
}

export async function startHost(options: StartOptions = {}): Promise<RunningHost> {
  // Run last to first, whether the host closes or fails to start.
  const closers: (() => void | Promise<void>)[] = [];
  const closed = deferred<void>();
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= (async () => {
      for (const closer of closers.toReversed()) await closer();
    })().finally(closed.resolve));

  try {
    const started = await assemble(options, {
      onClose: (closer) => void closers.push(closer),
      close,
      isClosing: () => closing !== undefined,
    });
    return { ...started, close, closed: closed.promise };
  } catch (error) {
    await close();
    throw explainFolderError(error, findDataFolder(options.dataFolder, options.env ?? process.env));
  }
}

interface Lifetime {
  onClose: (closer: () => void | Promise<void>) => void;
  close: () => Promise<void>;
  isClosing: () => boolean;
}

async function assemble(options: StartOptions, { onClose, close, isClosing }: Lifetime) {
  const { env = process.env, port = DEFAULT_PORT } = options;
  const ports = await planPorts({ ...options, port });
  const dataFolder = findDataFolder(options.dataFolder, env);
  const runtimes = new Runtimes(runtimesFolder(env));
  const { agents: added = {} } = options;
  const settings = new LiveSettings(dataFolder, (read) => checkAgentSettings(read, runtimes, Object.keys(added)));
  await settings.load();
  makePrivate(dataFolder);
  const { database, release } = await claimDataFolder(dataFolder);
  onClose(release);
  makePrivate(dataFolder); // SQLite makes its files readable by all

  const tokenEnv = options.token ? { HOSTLER_TOKEN: options.token } : env;
  const log = createLog(dataFolder, { ...env, ...tokenEnv });
  let url = "";
  let tlsUrl: string | undefined;
  onClose(() => {
    if (url) log.info("the host stopped");
  });
  onClose(settings.watch(log));
  const supervisor = new Supervisor({ stateFolder: dataFolder, log });
  await supervisor.clearLeftovers();
  onClose(() => supervisor.close());

  const token = ensureToken(dataFolder, tokenEnv);
  const access = new Access(token, () => renewToken(dataFolder, tokenEnv));
  const hub = new Hub();
  const credentialEnv = (agentToken: string) => agentCredentialEnv({ url, token: agentToken });
  const runtimeToken = access.issue({ kind: "runtime" }).token;
  const sharedCredentialEnv = () => credentialEnv(runtimeToken);
  const withheld = settings.secretVariables;
  const { runtimeAgents, followSettings, ...roster } = agentRoster(
    {
      get settings() {
        return settings.current;
      },
      runtimes,
      supervisor,
      env,
      withheld,
      log,
      sharedCredentialEnv,
    },
    added,
  );
  const host = new Host({
    ...roster,
    store: openStore(database),
    clock: systemClock,
    log,
    audience: hub,
    get settings() {
      return settings.current;
    },
    dataFolder,
    get env() {
      return agentEnvironment(env, {}, withheld);
    },
    notificationEnv: agentEnvironment(env, {}),
    supervisor,
    createTools,
    scratchFolder: () => join(env.HOME ?? homedir(), "hostler-scratch"),
    issueCredential(caller) {
      const issued = access.issue({ kind: "chat", ...caller });
      return { ...issued, mcpUrl: mcpUrlOf(url), env: credentialEnv(issued.token) };
    },
  });
  onClose(() => host.close());
  settings.onEdit = (before) => {
    if (isClosing()) return;
    followSettings(before);
    host.ledger.guarded(() => host.catalog.follow());
  };
  const automations = new Automations(host);
  host.features.push(automations);
  // Ahead of the other features, so that no run starts while the agents are being stopped.
  onClose(() => automations.close());
  const installer = new Installer(host, runtimeAgents);
  onClose(() => installer.close());
  const fleetSeat: FleetSeat = new FleetSeat(host, () => server.switchboard);
  onClose(() => fleetSeat.close());

  const startedAt = new Date().toISOString();
  const environment = vendorVariables(env); // now, since an SDK adds its own
  const status = () => ({
    version: packageJson.version,
    pid: process.pid,
    url,
    dataFolder,
    startedAt,
    sessions: host.store.sessions.count(),
    runningTurns: host.ledger.runningChats().length,
    environment,
    problem: host.health.problem,
    settings: { ...settings.status, unset: unsetVariables(settings.current, env) },
  });
  const stop = () =>
    void close().catch((error: unknown) => log.error({ err: error }, "the host did not close cleanly"));
  const site = () => new Site({ ...settings.current, listen: ports.address, certificate: ports.certificate });
  const gate = new Gate(host, access, site);
  const publicUrl = () => settings.current.publicUrl ?? (isLoopback(ports.address) ? undefined : tlsUrl);
  const refreshSettings = () => settings.refresh();
  const server = new Server(
    { host, automations, installer, fleetSeat, gate, publicUrl, refreshSettings, status, stop, isClosing },
    hub,
  );
  onClose(() => server.close());
  await fleetSeat.load();
  ({ url, tlsUrl } = await ports.open(server));
  log.info({ version: packageJson.version, pid: process.pid, url, tlsUrl }, "the host started");
  // In the tick in which the port opened, so that no client sees a turn that only seems to be running.
  recover(host);
  fleetSeat.connect();
  writeHostRecord(dataFolder, { pid: process.pid, url });
  // Describing the tools would otherwise be half the time that the first session takes to open.
  onClose(host.clock.after(SETTLED_MS, () => roster.agents.forEach((agent) => host.tools.definitions(agent))));
  return { url, tlsUrl, token, dataFolder };
}
