// What there is to import.
import { isAbsolute } from "node:path";
import { isInside } from "../../config/is-inside.ts";
import { invalid, ProtocolError } from "../../protocol/errors.ts";
import type { AgentId } from "../../protocol/identity.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { Importable } from "../../protocol/requests/imports.ts";
import { existingFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { sessionOf, titleOf } from "../targets.ts";
import { headline } from "../text.ts";
import { readTranscript } from "./read-transcript.ts";
import {
  handedOverChat,
  isUpToDate,
  latestFiles,
  progressOf,
  requireTranscripts,
  type Source,
  sourceAt,
  transcriptFiles,
  transcriptsOf,
  versionOf,
  wasImported,
} from "./sources.ts";

export async function listImportable(
  host: Host,
  only: AgentId | undefined,
  folder: string | undefined,
): Promise<ResultOf<"x-hostler/importable">> {
  const within = folder === undefined ? undefined : existingFolder(folder);
  const items: Importable[] = [];
  const problems: string[] = [];
  for (const agent of only ? [only] : host.catalog.ids()) {
    const transcripts = await (only ? requireTranscripts : transcriptsOf)(host, agent);
    if (!transcripts) continue;
    const files = await transcriptFiles(transcripts);
    for (const { file } of latestFiles(files)) {
      try {
        const item = await describe(host, { ...(await sourceAt(agent, transcripts, file)), files });
        if (item && (!within || isInside(within, item.folder))) items.push(item);
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        problems.push(error.message);
      }
    }
  }
  return { items: items.sort((a, b) => b.modifiedAt.localeCompare(a.modifiedAt)), problems };
}

async function describe(host: Host, source: Source): Promise<Importable | undefined> {
  const { agent: provider, file, sessionId, modifiedMs } = source;
  const found = { provider, file, modifiedAt: new Date(modifiedMs).toISOString() };
  const chat = handedOverChat(host, source);
  if (chat) {
    const { cwd: folder, uri } = sessionOf(host, chat);
    const state = chat.handOver?.version === versionOf(source) ? "imported" : "grown";
    return { ...found, folder, title: titleOf(host, chat), state, session: uri };
  }
  const session = host.ledger.findSession(sessionId);
  if (!session) {
    const opening = await openingOf(source);
    const state = wasImported(host, sessionId) ? "deleted" : "new";
    return opening && { ...found, folder: opening.cwd, title: opening.title, state };
  }
  const state = isUpToDate(progressOf(host, sessionId), source) ? "imported" : "grown";
  return { ...found, folder: session.cwd, title: session.state.title, state, session: session.uri };
}

export interface Opening {
  cwd: string;
  title: string;
  startedMs: number;
}

/** Reads as far as the first reply. Absent unless a person began the conversation in the CLI, and said something. */
export async function openingOf(source: Source): Promise<Opening | undefined> {
  let cwd = "";
  let first: Omit<Opening, "cwd"> | undefined;
  for await (const { event, atMs } of readTranscript(source)) {
    if (event.type === "notOwn") return undefined;
    if (event.type === "folder") cwd ||= event.cwd;
    if (event.type === "prompt") first ??= { title: headline(event.text), startedMs: atMs };
    if (first && (event.type === "text" || event.type === "toolStarted")) break;
  }
  if (!first) return undefined;
  if (!isAbsolute(cwd) || cwd.includes("\0")) {
    throw invalid(`${source.file} does not say which folder it was begun in.`);
  }
  return { cwd, ...first };
}
