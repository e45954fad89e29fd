import type { ActionOrigin } from "../../protocol/actions.ts";
import { KEEP_ENTRIES_KEY } from "../../protocol/comments.ts";
import { invalid } from "../../protocol/errors.ts";
import type { SessionId } from "../../protocol/identity.ts";
import { MAX_ANNOTATIONS, MAX_ANNOTATION_ENTRIES, MAX_ANNOTATION_MEGABYTES } from "../../protocol/limits.ts";
import {
  type Annotation,
  type AnnotationsAction,
  type AnnotationsState,
  reduceAnnotations,
} from "../../protocol/reducers/annotations.ts";
import { parseAnnotationsAction } from "../../protocol/schemas/annotations.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import type { Session } from "../../store/records.ts";
import type { Feature, FeatureChannel } from "../feature.ts";
import type { Host } from "../host.ts";
import { ANNOTATIONS_SUFFIX, summarizeAnnotations } from "../ledger/summaries.ts";
import { findChannel } from "../targets.ts";

const RECORD_KEY = "state";

/** Each session's channel of comments. Nothing of it is held in memory. */
export class Annotations implements Feature {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  channel(uri: string): FeatureChannel | undefined {
    const session = this.ownerOf(uri);
    return (
      session && {
        state: () => ({ annotations: this.of(session.id) }),
        dispatch: (action, { origin }) => this.apply(session.id, [parseAnnotationsAction(action)], origin),
      }
    );
  }

  sessionState(session: Session) {
    return { annotations: summarizeAnnotations(session) };
  }

  removingSession(session: Session): void {
    this.#host.ledger.closeChannel(summarizeAnnotations(session).resource);
  }

  ownerOf(uri: string): Session | undefined {
    if (!uri.endsWith(ANNOTATIONS_SUFFIX)) return undefined;
    const channel = findChannel(this.#host, uri.slice(0, -ANNOTATIONS_SUFFIX.length));
    return channel && "session" in channel ? channel.session : undefined;
  }

  of(session: SessionId): Annotation[] {
    return this.#records().get(session, RECORD_KEY)?.annotations ?? [];
  }

  /** Applies all of the actions, or throws and applies none. */
  apply(id: SessionId, actions: AnnotationsAction[], origin?: ActionOrigin): void {
    const { ledger } = this.#host;
    ledger.transact(() => {
      const { state } = ledger.session(id);
      const { resource } = summarizeAnnotations(ledger.session(id));
      const stored = this.of(id);
      const settled = actions.map((action) => withKeptEntries(stored, action));
      const { annotations } = settled.reduce(reduceStrictly, { annotations: stored });
      checkBounds(annotations);
      this.#records().set(id, RECORD_KEY, { annotations });
      for (const action of settled) ledger.publish({ channel: resource, action, origin });

      // AHP has no action for these counts: they travel in snapshots and in the list of sessions.
      const entryCount = annotations.reduce((count, { entries }) => count + entries.length, 0);
      const summary = { resource, annotationCount: annotations.length, entryCount };
      ledger.updateSession(id, { state: { ...state, annotations: summary } });
    });
  }

  #records() {
    return this.#host.store.documents<AnnotationsState>("annotations");
  }
}

/** Gives an action that AHP's own reducer takes to the right state. */
function withKeptEntries(stored: Annotation[], action: AnnotationsAction): AnnotationsAction {
  if (action.type !== "annotations/set" || action._meta?.[KEEP_ENTRIES_KEY] !== true) return action;
  const { type, annotation } = action;
  const kept = stored.find(({ id }) => id === annotation.id)?.entries ?? [];
  const keptIds = new Set(kept.map(({ id }) => id));
  const added = annotation.entries.filter(({ id }) => !keptIds.has(id));
  return { type, annotation: { ...annotation, entries: [...kept, ...added] } };
}

/** The reducer ignores an edit of something that has gone, which would lose a person's words without telling them. */
function reduceStrictly(state: AnnotationsState, action: AnnotationsAction): AnnotationsState {
  const isEdit = action.type === "annotations/updated" || action.type === "annotations/entrySet";
  if (isEdit && !state.annotations.some(({ id }) => id === action.annotationId)) {
    throw invalid(`There is no comment ${action.annotationId}. It may have been deleted.`);
  }
  return reduceAnnotations(state, action);
}

function checkBounds(annotations: Annotation[]): void {
  if (annotations.some(({ entries }) => entries.length === 0)) {
    throw invalid("A comment's last entry goes only with the comment. Use annotations/removed.");
  }
  if (annotations.some(({ entries }) => entries.length > MAX_ANNOTATION_ENTRIES)) {
    throw invalid(`A comment has at most ${MAX_ANNOTATION_ENTRIES} entries, replies included. Start another comment.`);
  }
  if (
    annotations.length > MAX_ANNOTATIONS ||
    Buffer.byteLength(JSON.stringify(annotations)) > MAX_ANNOTATION_MEGABYTES * MEGABYTE
  ) {
    throw invalid(
      `A session holds at most ${MAX_ANNOTATIONS} comments, of ${MAX_ANNOTATION_MEGABYTES} MB in all. Delete some.`,
    );
  }
}
