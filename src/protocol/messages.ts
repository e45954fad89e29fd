// The requests and notifications that Hostler serves.
import type { Envelope } from "./actions.ts";
import type { AUTOMATION_CAPABILITIES } from "./automations.ts";
import type { AgentStatus, HostStatus, InstallableAgent, Limits, PermissionLevel, TaskInfo } from "./extensions.ts";
import type { AccessRequests } from "./requests/access.ts";
import type { AutomationRequests } from "./requests/automations.ts";
import type { ChangeRequests } from "./requests/changes.ts";
import type { CustomizationRequests } from "./requests/customizations.ts";
import type { FleetRequests } from "./requests/fleet.ts";
import type { HistoryRequests } from "./requests/history.ts";
import type { ImportRequests } from "./requests/imports.ts";
import type { OutsideRequests } from "./requests/outside.ts";
import type { ResourceRequests } from "./requests/resources.ts";
import type { TaskHistoryRequests } from "./requests/tasks.ts";
import type { TerminalRequests } from "./requests/terminals.ts";
import type {
  ActiveClient,
  ChatOrigin,
  Config,
  JsonObject,
  Message,
  ProtectedResource,
  SessionSummary,
} from "./state.ts";

export interface Snapshot<State = object> {
  resource: string;
  state: State;
  fromSeq: number;
}

export type ChatSource = Extract<ChatOrigin, { kind: "fork" | "sideChat" }>;
export type Empty = Record<never, never>;

/** Each method's params, less `channel`, and its result. */
export interface Requests
  extends
    AccessRequests,
    AutomationRequests,
    FleetRequests,
    ImportRequests,
    OutsideRequests,
    HistoryRequests,
    ResourceRequests,
    TaskHistoryRequests,
    TerminalRequests,
    ChangeRequests,
    CustomizationRequests {
  initialize: {
    params: {
      protocolVersions: string[];
      clientId: string;
      clientInfo?: { name: string; version?: string; title?: string };
      initialSubscriptions?: string[];
      _meta?: JsonObject;
    };
    result: {
      protocolVersion: string;
      serverSeq: number;
      snapshots: Snapshot[];
      serverInfo?: { name: string; version: string };
      /** Where a folder picker starts. */
      defaultDirectory?: string;
      completionTriggerCharacters?: string[];
      automations?: typeof AUTOMATION_CAPABILITIES;
    };
  };
  reconnect: {
    params: { clientId: string; lastSeenServerSeq: number; subscriptions: string[] };
    result: { type: "replay"; actions: Envelope[]; missing: string[] } | { type: "snapshot"; snapshots: Snapshot[] };
  };
  ping: { params: Empty; result: null };
  subscribe: {
    params: { delivery?: { maxLatencyMs?: number }; view?: { turns?: number } };
    result: { snapshot: Snapshot };
  };
  listSessions: {
    params: { limit?: number; cursor?: string };
    result: { items: SessionSummary[]; nextCursor?: string };
  };
  resolveSessionConfig: {
    params: { provider?: string; workingDirectory?: string; config?: JsonObject };
    result: Config;
  };
  sessionConfigCompletions: {
    params: Requests["resolveSessionConfig"]["params"] & { property: string; query?: string };
    result: { items: { value: string; label: string; description?: string }[] };
  };
  createSession: {
    params: { provider?: string; workingDirectories?: string[]; config?: JsonObject; activeClient?: ActiveClient };
    result: null;
  };
  disposeSession: { params: Empty; result: { _meta: Record<string, string> } | null };
  createChat: {
    params: { chat: string; initialMessage?: Message; workingDirectories?: string[]; source?: ChatSource };
    result: null;
  };
  disposeChat: Requests["disposeSession"];
  fetchTurns: { params: { cursor?: string }; result: Empty };

  "x-hostler/status": { params: Empty; result: HostStatus };
  "x-hostler/stop": { params: Empty; result: null };
  /** `check` asks the runtimes afresh and waits for them, which also renews their models in the root state. */
  "x-hostler/agents": {
    params: { provider?: string; check?: boolean };
    result: { agents: AgentStatus[]; defaultAgent: string; installable: InstallableAgent[] };
  };
  /** Fetches the agent's runtime from npm unless it is installed, and then checks it. */
  "x-hostler/installAgent": { params: { provider: string }; result: AgentStatus };
  /** With `provider`, only that agent is searched. */
  "x-hostler/resolveModel": { params: { model: string; provider?: string }; result: { provider: string; id: string } };
  /** `target` is any spelling of a session or chat, or the start of its id if that is unique. */
  "x-hostler/resolveTarget": {
    params: { target: string };
    result: { session: string; chat: string; isDefaultChat: boolean };
  };
  /** With `trusted`, sets whether the folder's hooks and MCP servers may run. */
  "x-hostler/trust": { params: { folder: string; trusted?: boolean }; result: { folder: string; trusted: boolean } };
  /** Lets a chat's inbox run again after a person has cancelled its turn. */
  "x-hostler/resumeInbox": { params: { target: string }; result: null };
  /** Here and below, `target` is a task's id, or a session or chat, meaning the latest task that it took part in. */
  "x-hostler/task": { params: { target: string }; result: TaskInfo };
  /** With `branch`, stops only that chat and those that it brought into the task. */
  "x-hostler/stopTask": { params: { target: string; branch?: string }; result: TaskInfo };
  /** With no terms at all, doubles the limit that was reached. */
  "x-hostler/extendTask": {
    params: { target: string; limits?: Partial<Limits>; allowDelegation?: boolean; grantLevel?: PermissionLevel };
    result: TaskInfo;
  };
}

export type Method = keyof Requests;
export type ParamsOf<M extends Method> = Requests[M]["params"];
export type ResultOf<M extends Method> = Requests[M]["result"];

/** What the host sends to the root channel's subscribers besides actions, less `channel`. None is replayed. */
export interface RootNotifications {
  "root/sessionAdded": { summary: SessionSummary };
  "root/sessionRemoved": { session: string };
  "root/sessionSummaryChanged": { session: string; changes: Partial<SessionSummary> };
  "auth/required": { resource: ProtectedResource; reason: "required" | "expired" };
  /** Without `line`, the installation has ended. */
  "x-hostler/installProgress": { provider: string; line?: string };
  "x-hostler/taskChanged": { task: string };
  "x-hostler/hostChanged": Empty;
}
