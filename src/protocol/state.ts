// The state of the root, session and chat channels, as AHP 1.0.0 shapes it.

export type JsonObject = Record<string, unknown>;
export type Text = string | { markdown: string };

export interface WithMeta {
  _meta?: JsonObject;
}

/** `status` is a bit set: one activity, plus any flags. */
export const Status = { idle: 1, error: 2, inProgress: 8, inputNeeded: 24, isRead: 32, isArchived: 64 } as const;
export const ACTIVITY_MASK = 31;

export const activityOf = ({ status }: { status: number }): number => status & ACTIVITY_MASK;
export const hasFlag = ({ status }: { status: number }, flag: number): boolean => (status & flag) !== 0;

export interface ErrorInfo extends WithMeta {
  errorType: string;
  message: string;
}

export interface ContentRef {
  uri: string;
  sizeHint?: number;
  contentType?: string;
}

export interface Usage extends WithMeta {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadTokens?: number;
  model?: string;
}

export interface Changes {
  additions: number;
  deletions: number;
  files: number;
}

/** How a session or chat advertises a changeset. */
export interface ChangesetRef {
  label: string;
  description?: string;
  uriTemplate: string;
  changeKind: string;
  capabilities?: { review?: Record<string, never> };
}

export interface ConfigProperty {
  type: "string" | "number" | "boolean" | "array" | "object";
  title: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  enumLabels?: string[];
  enumDescriptions?: string[];
  /** Its values come from `sessionConfigCompletions`. */
  enumDynamic?: boolean;
  readOnly?: boolean;
  sessionMutable?: boolean;
}

export interface ConfigSchema {
  type: "object";
  properties: Record<string, ConfigProperty>;
}

export interface Config {
  schema: ConfigSchema;
  values: JsonObject;
}

// Root

export interface RootState {
  agents: AgentInfo[];
  activeSessions?: number;
  terminals?: JsonObject[];
  config?: Config;
}

/** RFC 9728's description of a service that takes a bearer token. */
export interface ProtectedResource {
  resource: string;
  resource_name?: string;
  authorization_servers?: string[];
  scopes_supported?: string[];
  required?: boolean;
}

export interface AgentInfo extends WithMeta {
  provider: string;
  displayName: string;
  description: string;
  models: ModelInfo[];
  protectedResources?: ProtectedResource[];
  capabilities?: { multipleChats?: { fork?: boolean; sideChat?: boolean } };
}

export interface ModelInfo extends WithMeta {
  id: string;
  provider: string;
  name: string;
  maxContextWindow?: number;
  supportsVision?: boolean;
  configSchema?: ConfigSchema;
}

// Session

export interface SessionMetadata extends WithMeta {
  provider: string;
  title: string;
  status: number;
  activity?: string;
  project?: { uri: string; displayName: string };
  annotations?: { resource: string; annotationCount: number; entryCount: number };
  workingDirectories?: string[];
  /** Set if a schedule began it. */
  origin?: { kind: "automation"; automation: string; run: string };
}

export interface SessionSummary extends SessionMetadata {
  resource: string;
  createdAt: string;
  modifiedAt: string;
  changes?: Changes;
  defaultChat?: string;
  chats?: Pick<ChatSummary, "resource" | "title" | "status" | "origin" | "interactivity" | "changes">[];
}

export interface SessionState extends SessionMetadata {
  lifecycle: "creating" | "ready" | "failed";
  creationError?: ErrorInfo;
  chats: ChatSummary[];
  defaultChat?: string;
  activeClients: ActiveClient[];
  serverTools?: ToolInfo[];
  config?: Config;
  customizations?: Customization[];
  changesets?: ChangesetRef[];
  inputNeeded?: Need[];
}

export interface ActiveClient {
  clientId: string;
  displayName?: string;
  tools: ToolInfo[];
  customizations?: JsonObject[];
}

export interface ToolInfo {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: JsonObject;
  /** As in MCP, such as `readOnlyHint`. */
  annotations?: JsonObject;
}

export interface Enablement {
  kind: "session" | "workspace" | "global";
  enabled: boolean;
  uri?: string;
}

export interface Customization {
  id: string;
  uri: string;
  name: string;
  type: string;
  enabled?: boolean;
  enablement?: Enablement[];
  description?: string;
  /** Of a directory. */
  contents?: string;
  writable?: boolean;
  children?: Customization[];
  /** Of a skill. */
  disableUserInvocation?: boolean;
  /** Of an MCP server. */
  state?: { kind: string; blocking?: boolean; error?: ErrorInfo };
  channel?: string;
}

export type Need = { id: string; chat: string } & (
  | { kind: "chatInput"; request: InputRequest }
  | { kind: "toolConfirmation" | "toolAuthentication"; turnId: string; toolCall: ToolCall }
  | { kind: "toolClientExecution"; turnId: string; clientId: string; toolCall: ToolCall }
);

// Chat

export type ChatOrigin =
  | { kind: "user" }
  | { kind: "fork"; chat: string; turnId: string }
  | { kind: "sideChat"; chat: string; turnId: string; selection?: { text: string; responsePartId?: string } }
  | { kind: "tool"; chat: string; toolCallId: string };

export interface ChatSummary extends WithMeta {
  resource: string;
  title: string;
  status: number;
  modifiedAt: string;
  activity?: string;
  changes?: Changes;
  movable?: boolean;
  workingDirectories?: string[];
  interactivity?: "full" | "read-only" | "hidden";
  origin?: ChatOrigin;
}

export interface ChatState extends ChatSummary {
  turns: Turn[];
  turnsNextCursor?: string;
  activeTurn?: ActiveTurn;
  draft?: Message;
  steeringMessage?: PendingMessage;
  queuedMessages?: PendingMessage[];
  changesets?: ChangesetRef[];
  canvases?: { resource: string }[];
  backgroundWork?: BackgroundWork[];
}

export interface PendingMessage {
  id: string;
  message: Message;
}

export type BackgroundWork = { id: string; label: string; startedAt: string } & (
  { kind: "shell"; command: string; terminal?: string } | { kind: "subagent"; chat: string }
);

export interface ActiveTurn {
  id: string;
  startedAt: string;
  message: Message;
  responseParts: ResponsePart[];
  usage?: Usage;
}

export interface Turn extends Omit<ActiveTurn, "startedAt"> {
  startedAt?: string;
  duration?: number;
  state: "complete" | "cancelled" | "error";
}

export interface Message extends WithMeta {
  text: string;
  origin: { kind: "user" | "agent" | "tool" | "automation" | "systemNotification" };
  attachments?: Attachment[];
  model?: { id: string; config?: JsonObject };
  agent?: { uri: string };
}

export interface TextRange {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export type Attachment = { label: string; displayKind?: string; _meta?: JsonObject } & (
  | { type: "simple"; modelRepresentation?: string }
  | { type: "embeddedResource"; data: string; contentType: string }
  | ({ type: "resource"; selection?: { range: TextRange } } & ContentRef)
  | { type: "annotations"; resource: string; annotationIds?: string[] }
  | { type: "chat"; resource: string; endTurn?: string }
);

export interface ErrorPart {
  kind: "error";
  error: ErrorInfo;
  resumable?: boolean;
}

export type ResponsePart =
  | { kind: "markdown" | "reasoning"; id: string; content: string }
  | { kind: "toolCall"; toolCall: ToolCall }
  | ({ kind: "contentRef" } & ContentRef)
  | { kind: "systemNotification"; content: Text }
  | { kind: "inputRequest"; request: InputRequest; response?: InputResponse }
  | ErrorPart;

// Questions

export type InputResponse = "accept" | "decline" | "cancel";

export interface InputRequest {
  id: string;
  message?: string;
  url?: string;
  questions?: InputQuestion[];
  answers?: Record<string, InputAnswer>;
}

export type InputQuestion = { id: string; message: string; title?: string; required?: boolean } & (
  | { kind: "text" | "number" | "integer" | "boolean" }
  | {
      kind: "single-select" | "multi-select";
      options: { id: string; label: string; description?: string }[];
      allowFreeformInput?: boolean;
    }
);

export type AnswerValue =
  | { kind: "text"; value: string }
  | { kind: "number"; value: number }
  | { kind: "boolean"; value: boolean }
  | { kind: "selected"; value: string; freeformValues?: string[] }
  | { kind: "selected-many"; value: string[]; freeformValues?: string[] };

export type InputAnswer =
  { state: "draft" | "submitted"; value: AnswerValue } | { state: "skipped"; freeformValues?: string[] };

// Tool calls

export type Confirmed = "not-needed" | "user-action" | "setting";
export type Contributor = { kind: "client"; clientId: string } | { kind: "mcp"; customizationId: string };

export interface ConfirmationOption {
  id: string;
  label: string;
  kind: "approve" | "deny";
  group?: number;
}

export interface ToolCallIdentity extends WithMeta {
  toolCallId: string;
  toolName: string;
  displayName: string;
  intention?: string;
  contributor?: Contributor;
}

export interface ToolCallInvocation {
  invocationMessage: Text;
  toolInput?: string | ContentRef;
}

export interface ToolCallPrompt {
  confirmationTitle?: Text;
  edits?: { items: JsonObject[] };
  editable?: boolean;
  options?: ConfirmationOption[];
  riskAssessment?: JsonObject;
}

export interface ToolCallApproval {
  confirmed: Confirmed;
  selectedOption?: ConfirmationOption;
}

export type ToolContent =
  | { type: "text"; text: string }
  | { type: "embeddedResource"; data: string; contentType: string }
  | ({ type: "resource" } & ContentRef)
  | { type: "fileEdit"; before?: JsonObject; after?: JsonObject }
  | { type: "terminal"; resource: string; title: string }
  | { type: "subagent"; resource: string; title: string; agentName?: string; description?: string };

export interface ToolResult {
  success: boolean;
  pastTenseMessage: Text;
  content?: ToolContent[];
  structuredContent?: JsonObject;
  error?: { message: string; code?: string };
}

export type ToolCall = ToolCallIdentity &
  (
    | { status: "streaming"; partialInput?: string; invocationMessage?: Text }
    | ({ status: "pending-confirmation" } & ToolCallInvocation & ToolCallPrompt)
    | ({ status: "running"; content?: ToolContent[] } & ToolCallInvocation & ToolCallApproval)
    | ({ status: "auth-required"; content?: ToolContent[]; auth: JsonObject } & ToolCallInvocation & ToolCallApproval)
    | ({ status: "pending-result-confirmation" | "completed" } & ToolCallInvocation & ToolCallApproval & ToolResult)
    | ({
        status: "cancelled";
        reason: "denied" | "skipped" | "result-denied";
        reasonMessage?: Text;
        userSuggestion?: Message;
        selectedOption?: ConfirmationOption;
      } & ToolCallInvocation)
  );
