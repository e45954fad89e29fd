// What a tool call's card shows.
import type { ToolUse } from "../agents/events.ts";
import { Meta, type TextEdit } from "../protocol/extensions.ts";
import type { SessionId } from "../protocol/identity.ts";
import type { Contributor, JsonObject } from "../protocol/state.ts";
import { inlineOrStored, outputContent } from "./contents.ts";
import type { Host } from "./host.ts";
import { headline } from "./text.ts";

export interface CardFace {
  /** Its id in the runtime. The card's own differs only if the turn has already used that one. */
  id: string;
  name: string;
  title: string;
  input: string;
  edits?: TextEdit[];
  /** The client that is to run it. It cannot be set later. */
  contributor?: Contributor;
  _meta?: JsonObject;
}

/** VS Code shows a call marked `terminal` as a command line, and takes its input to be the command. */
export function faceOf({ id, name, title, input, effect, edits }: ToolUse): CardFace {
  if (effect.kind === "command") return { id, name, title, input: effect.command, _meta: { toolKind: "terminal" } };
  return { id, name, title, edits, input: typeof input === "string" ? input : JSON.stringify(input ?? {}) };
}

export function shownInput(host: Host, session: SessionId, { input, edits, _meta }: CardFace) {
  const compact = (text: string) => inlineOrStored(host, session, text);
  const withEdits = edits?.length ? { _meta: { ..._meta, [Meta.edits]: compact(JSON.stringify(edits)) } } : {};
  return { toolInput: compact(input), ...withEdits };
}

export function shownResult(host: Host, session: SessionId, { title }: CardFace, success: boolean, output: string) {
  return {
    success,
    pastTenseMessage: title,
    content: outputContent(host, session, output),
    error: success ? undefined : { message: headline(output, 500) || "The tool failed." },
  };
}
