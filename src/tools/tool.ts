import type * as z from "zod";
import type { Agent } from "../agents/agent.ts";
import type { CardFace } from "../host/card-face.ts";
import type { WiderChoice } from "../host/confirmations.ts";
import type { Intent } from "../host/delegation/authority.ts";
import type { WaitRequest } from "../host/delegation/waits.ts";
import type { Host } from "../host/host.ts";
import type { ToolCard } from "../host/tool-card.ts";
import type { JsonObject } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";

/** A tool that the host offers to every agent. A Codex chat keeps its first list, so inputs only ever gain optional fields. */
export interface HostTool<Input = unknown> {
  name: string;
  /** For the call's card. */
  title: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes something, so a repeat of a call must get the first result and not act again. */
  actsOnce?: boolean;
  isOfferedTo?(agent: Agent): boolean;
  /** For a tool that stands for another: what the card shows instead. It sees the input before that is validated. */
  face?(session: Session, input: unknown): Omit<CardFace, "id"> | undefined;
  /** Resolves targets and models, and changes nothing. Like every step, it refuses by throwing. */
  plan(context: ToolContext, input: Input): Plan | Promise<Plan>;
  /** The part that may block, once the act is on disk. What it returns is added to the result's data. */
  follow?(context: ToolContext, outcome: Outcome, input: Input): Promise<JsonObject | undefined>;
}

export interface ToolContext {
  host: Host;
  card: ToolCard;
  /** The calling chat as it is now. Throws once its turn has ended, or it has given up on the call. */
  caller: () => Chat;
  /** Aborts when it gives up on the call. */
  signal?: AbortSignal;
}

export interface Plan {
  /** Runs before a person is asked, and again after, so it must read the state afresh. */
  guard?(): Approval | undefined;
  /** Runs in one transaction, straight after the guards. */
  act(): Outcome;
}

/**
 * What the call is about to do. Whether its `intents` need a person is for the host to say. A tool that has found for
 * itself that it needs one gives, in their place, the ways to allow more than this call.
 */
export type Approval = { title: string; details: string } & (
  { intents: Intent[] } | { wider: WiderChoice[]; reach?: "unbounded" }
);

/** Stored as it is for a call that acts once. */
export interface Outcome {
  sentence?: string;
  data?: JsonObject;
  wait?: WaitRequest;
}

/** Only so that `Input` is inferred from the schema. */
export const defineTool = <Input>(tool: HostTool<Input>): HostTool<Input> => tool;
