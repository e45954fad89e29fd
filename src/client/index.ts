// The public library, `hostler/client`.
export { type Client, connect, type ConnectionStatus, type ConnectOptions } from "./client.ts";
export { ConnectionError, RejectionError, TaskDeletedError } from "./errors.ts";
export { exportConversation, type ExportDocument, type ExportOptions } from "./export/export.ts";
export { counted, formatAge, formatCost, formatTokens } from "./format.ts";
export {
  allowance,
  answer,
  approve,
  type Confirmation,
  deny,
  isConfirmation,
  isQuestion,
  type PendingCall,
  type Question,
} from "./needs.ts";
export { newId } from "./new-id.ts";
export { lastDayHasPassed, lastSkipOf, pauseReasonOf, termsIn } from "./schedules.ts";
export { createSession, listSessions, type OpenSession } from "./sessions.ts";
export { signInLink } from "./sign-in-link.ts";
export { snippetPieces } from "./snippets.ts";
export type { SubscribeOptions, Subscription } from "./subscription.ts";
export { isOver, TaskWatch } from "./task-watch.ts";
export { type RunOptions, runTask, type SessionOptions, startTask, type TaskResult } from "./tasks.ts";
export { cancelTurn, prompt, type PromptOptions, queueMessage, startTurn, turnsOf, userMessage } from "./turns.ts";

export { AUTOMATIONS_CHANNEL, automationUri, conditionOf, isRunActive, taskOfRun } from "../protocol/automations.ts";
export {
  ChangeOperation,
  type ChangeScope,
  changesetUri,
  COMMIT_MESSAGE_KEY,
  FILE_KEY,
  type FileFacts,
  MORE_KEY,
} from "../protocol/changesets.ts";
export { ErrorCode, messageOf, ProtocolError } from "../protocol/errors.ts";
export { Choice, DEFAULT_LIMITS, EFFORT_KEY, Meta, PERMISSION_LEVELS } from "../protocol/extensions.ts";
export { chatUri, ROOT_CHANNEL, sessionUri } from "../protocol/identity.ts";
export {
  type ChannelAction,
  type ChannelKind,
  type ChannelState,
  isResumable,
  reduce,
} from "../protocol/reducers/index.ts";
export { ACTIVITY_MASK, activityOf, hasFlag, Status } from "../protocol/state.ts";
export { plainText, RATE_LIMITED, replyText, resetTimeOf, senderOf, taskOf, turnError } from "../protocol/turns.ts";

export { type TaskNode, taskTree } from "./task-tree.ts";
export {
  authorOf,
  COMMENTED_LINE_KEY,
  type CommentedLine,
  commentedLineOf,
  type CommentState,
  commentState,
  withCommentState,
} from "../protocol/comments.ts";
export type { Annotation, AnnotationEntry } from "../protocol/reducers/annotations.ts";
export type { ChangesetFile, ChangesetOperation, ChangesetState } from "../protocol/reducers/changeset.ts";
export type { TerminalClaim, TerminalState } from "../protocol/reducers/terminal.ts";
export type { Device, Pairing } from "../protocol/requests/access.ts";
export type { Importable, ImportResult } from "../protocol/requests/imports.ts";
export type {
  AutomationDefinition,
  AutomationEntry,
  CronSchedule,
  DisableCondition,
  RunLifecycle,
  RunOrigin,
  RunState,
  RunSummary,
  ScheduleTrigger,
  SessionTemplate,
  SkippedRun,
} from "../protocol/automations.ts";
export type { NotificationTrial } from "../protocol/requests/automations.ts";
export { ANY_MACHINE, machineOf, modelsElsewhere, projectAt } from "../protocol/machines.ts";
export type { FleetStatus, FleetTerms, MachineStatus } from "../protocol/requests/fleet.ts";
export { USAGE_GROUPS, type UsageGroup } from "../protocol/usage.ts";

export type {
  ChatOutline,
  HistoryFilters,
  MatchRange,
  SearchField,
  SearchHit,
  SearchPage,
  SessionOutline,
  Snippet,
  UsageAmount,
  UsageReport,
  UsageRow,
} from "../protocol/requests/history.ts";
export type { TerminalRequest } from "../protocol/requests/terminals.ts";
export type { ClientAction } from "../protocol/schemas/index.ts";
export type {
  Action,
  ActionOf,
  ActionOrigin,
  ChatAction,
  Envelope,
  PendingKind,
  RootAction,
  SessionAction,
  ToolCallAction,
} from "../protocol/actions.ts";
export type {
  AgentStatus,
  CauseInfo,
  ChatPhase,
  HostStatus,
  LimitReached,
  Limits,
  MachineInfo,
  ParentInfo,
  PermissionLevel,
  Sender,
  Spending,
  TaskChat,
  TaskEvent,
  TaskInfo,
  TaskSummary,
  TaskTerms,
  TextEdit,
} from "../protocol/extensions.ts";
export type {
  ChatSource,
  Method,
  ParamsOf,
  Requests,
  ResultOf,
  RootNotifications,
  Snapshot,
} from "../protocol/messages.ts";
export type {
  ActiveClient,
  ActiveTurn,
  AgentInfo,
  AnswerValue,
  Attachment,
  BackgroundWork,
  Changes,
  ChangesetRef,
  ChatOrigin,
  ChatState,
  ChatSummary,
  Config,
  ConfigProperty,
  ConfigSchema,
  ConfirmationOption,
  Confirmed,
  ContentRef,
  Contributor,
  Customization,
  Enablement,
  ErrorInfo,
  ErrorPart,
  InputAnswer,
  InputQuestion,
  InputRequest,
  InputResponse,
  JsonObject,
  Message,
  ModelInfo,
  Need,
  PendingMessage,
  ResponsePart,
  RootState,
  SessionState,
  SessionSummary,
  Text,
  TextRange,
  ToolCall,
  ToolContent,
  ToolInfo,
  ToolResult,
  Turn,
  Usage,
} from "../protocol/state.ts";
