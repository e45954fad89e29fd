// The actions of the root, session and chat channels.
import type {
  ActiveClient,
  AgentInfo,
  BackgroundWork,
  ChangesetRef,
  ChatSummary,
  Confirmed,
  Contributor,
  Customization,
  Enablement,
  ErrorInfo,
  ErrorPart,
  InputAnswer,
  InputRequest,
  InputResponse,
  JsonObject,
  Message,
  Need,
  ResponsePart,
  Text,
  ToolCallInvocation,
  ToolCallPrompt,
  ToolContent,
  ToolInfo,
  ToolResult,
  Turn,
  Usage,
  WithMeta,
} from "./state.ts";

export type RootAction =
  | { type: "root/agentsChanged"; agents: AgentInfo[] }
  | { type: "root/activeSessionsChanged"; activeSessions: number }
  | { type: "root/terminalsChanged"; terminals: JsonObject[] }
  | { type: "root/configChanged"; config: JsonObject; replace?: boolean };

export type SessionAction =
  | { type: "session/ready" }
  | { type: "session/creationFailed"; error: ErrorInfo }
  | { type: "session/chatAdded"; summary: ChatSummary }
  | { type: "session/chatRemoved"; chat: string }
  | { type: "session/chatUpdated"; chat: string; changes: Partial<ChatSummary> }
  | { type: "session/chatsReordered"; chats: string[] }
  | { type: "session/defaultChatChanged"; defaultChat?: string }
  | { type: "session/titleChanged"; title: string }
  | { type: "session/isReadChanged"; isRead: boolean }
  | { type: "session/isArchivedChanged"; isArchived: boolean }
  | { type: "session/configChanged"; config: JsonObject; replace?: boolean }
  | { type: "session/activityChanged"; activity?: string }
  | { type: "session/changesetsChanged"; changesets?: ChangesetRef[] }
  | { type: "session/metaChanged"; _meta?: JsonObject }
  | { type: "session/serverToolsChanged"; tools: ToolInfo[] }
  | { type: "session/activeClientSet"; activeClient: ActiveClient }
  | { type: "session/activeClientRemoved"; clientId: string }
  | { type: "session/workingDirectorySet"; directory: string }
  | { type: "session/workingDirectoryRemoved"; directory: string }
  | { type: "session/workingDirectoryReplaced"; directory: string; replacement: string }
  | { type: "session/inputNeededSet"; request: Need }
  | { type: "session/inputNeededRemoved"; id: string }
  | { type: "session/customizationsChanged"; customizations: Customization[] }
  | { type: "session/customizationUpdated"; customization: Customization }
  | { type: "session/customizationRemoved"; id: string }
  | { type: "session/customizationToggled"; id: string; enablement: Enablement[] }
  | { type: "session/mcpServerStateChanged"; id: string; state: Customization["state"]; channel?: string }
  | { type: "session/mcpServerStartRequested"; id: string }
  | { type: "session/mcpServerStopRequested"; id: string }
  | { type: "session/mcpServerBackgroundRequested"; id: string };

export type ToolCallAction = { turnId: string; toolCallId: string } & WithMeta &
  (
    | {
        type: "chat/toolCallStart";
        toolName: string;
        displayName: string;
        intention?: string;
        contributor?: Contributor;
      }
    | { type: "chat/toolCallDelta"; content?: string; invocationMessage?: Text }
    | ({
        type: "chat/toolCallReady";
        confirmed?: Confirmed;
        intention?: string;
        contributor?: Contributor;
      } & ToolCallInvocation &
        ToolCallPrompt)
    | {
        type: "chat/toolCallConfirmed";
        approved: true;
        confirmed: Confirmed;
        editedToolInput?: string;
        selectedOptionId?: string;
      }
    | {
        type: "chat/toolCallConfirmed";
        approved: false;
        reason: "denied" | "skipped";
        reasonMessage?: Text;
        userSuggestion?: Message;
        selectedOptionId?: string;
      }
    | { type: "chat/toolCallContentChanged"; content: ToolContent[] }
    | { type: "chat/toolCallComplete"; result: ToolResult; requiresResultConfirmation?: boolean }
    | { type: "chat/toolCallResultConfirmed"; approved: boolean }
    | { type: "chat/toolCallAuthRequired"; auth: JsonObject }
    | { type: "chat/toolCallAuthResolved" }
  );

export type PendingKind = "steering" | "queued";

export type ChatAction =
  | ToolCallAction
  | { type: "chat/turnStarted"; turnId: string; startedAt: string; message: Message; queuedMessageId?: string }
  | { type: "chat/responsePart"; turnId: string; part: ResponsePart }
  | { type: "chat/delta"; turnId: string; partId: string; content: string }
  | { type: "chat/reasoning"; turnId: string; partId: string; content: string }
  | { type: "chat/usage"; turnId: string; usage: Usage }
  | { type: "chat/turnComplete"; turnId: string; duration: number }
  | { type: "chat/turnCancelled"; turnId: string; duration: number }
  | { type: "chat/error"; turnId: string; duration: number; part: ErrorPart }
  | { type: "chat/turnResume"; turnId: string }
  | { type: "chat/inputRequested"; request: InputRequest }
  | { type: "chat/inputAnswerChanged"; requestId: string; questionId: string; answer?: InputAnswer }
  | { type: "chat/inputCompleted"; requestId: string; response: InputResponse; answers?: Record<string, InputAnswer> }
  | { type: "chat/pendingMessageSet"; kind: PendingKind; id: string; message: Message }
  | { type: "chat/pendingMessageRemoved"; kind: PendingKind; id: string }
  | { type: "chat/queuedMessagesReordered"; order: string[] }
  | { type: "chat/draftChanged"; draft?: Message }
  | { type: "chat/truncated"; turnId?: string }
  | { type: "chat/turnsLoaded"; turns: Turn[]; turnsNextCursor?: string }
  | { type: "chat/isReadChanged"; isRead: boolean }
  | { type: "chat/isArchivedChanged"; isArchived: boolean }
  | { type: "chat/workingDirectorySet"; directory: string }
  | { type: "chat/workingDirectoryRemoved"; directory: string }
  | { type: "chat/activityChanged"; activity?: string }
  | { type: "chat/movableChanged"; movable: boolean }
  | { type: "chat/changesetsChanged"; changesets?: ChangesetRef[] }
  | { type: "chat/canvasesChanged"; canvases?: { resource: string }[] }
  | { type: "chat/backgroundWorkSet"; work: BackgroundWork }
  | { type: "chat/backgroundWorkRemoved"; id: string };

export type Action = RootAction | SessionAction | ChatAction;
export type ActionOf<Type extends Action["type"]> = Extract<Action, { type: Type }>;

export interface ActionOrigin {
  clientId: string;
  /** Only a label: clients repeat it and send it out of order. */
  clientSeq: number;
}

export interface Envelope<A = Action> {
  channel: string;
  action: A;
  serverSeq: number;
  origin?: ActionOrigin;
  rejectionReason?: string;
}
