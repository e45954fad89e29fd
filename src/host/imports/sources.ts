// The transcripts that a runtime's own CLI has left, and how far each has been imported.
import { createHash } from "node:crypto";
import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Transcripts } from "../../agents/own-cli.ts";
import { isInside } from "../../config/is-inside.ts";
import { errnoOf, invalid } from "../../protocol/errors.ts";
import type { AgentId, ChatId, SessionId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";

export interface TranscriptFile {
  file: string;
  handle: string;
  /** The id of a later file of its conversation. Absent for the first. */
  sequel?: string;
}

export interface Source extends TranscriptFile {
  agent: AgentId;
  transcripts: Transcripts;
  /** All of the agent's, if they have been listed already. */
  files?: TranscriptFile[];
  /** That of the session that it is imported into, so that a second import finds the first. */
  sessionId: SessionId;
  size: number;
  modifiedMs: number;
}

/** Stored with the session. */
export interface ImportProgress {
  handle: string;
  /** The line on which the last imported turn starts. It may have been unfinished, so it is read again. */
  line: number;
  /** That turn's time, by which it is known again. */
  startedMs?: number;
  turns: number;
  /** The file's, once all of it has been read. */
  size?: number;
  modifiedMs?: number;
}

const progressTable = (host: Host) => host.store.documents<ImportProgress>("import");
export const progressOf = (host: Host, session: SessionId) => progressTable(host).get(session, "");
export const saveProgress = (host: Host, session: SessionId, progress: ImportProgress) =>
  progressTable(host).set(session, "", progress);

/** It outlasts the session, and holds nothing but the session's id. */
const importedKey = (session: SessionId) => `imported:${session}`;
export const wasImported = (host: Host, session: SessionId) => host.store.facts.get(importedKey(session)) === true;
export const noteImported = (host: Host, session: SessionId) => host.store.facts.set(importedKey(session), true);

/** It too outlasts the session, and holds nothing but ids. */
const handedOverKey = (id: SessionId) => `handedOver:${id}`;

export function noteHandedOver(host: Host, chat: Chat, handle: string): void {
  host.store.facts.set(handedOverKey(idFor(host.ledger.session(chat.sessionId).agent, handle)), chat.id);
}

/** The chat that has had turns here, and is now out with its CLI in this transcript. */
export function handedOverChat(host: Host, { sessionId, handle }: Source): Chat | undefined {
  const id = host.store.facts.get<ChatId>(handedOverKey(sessionId));
  const chat = id && host.ledger.findChat(id);
  return chat?.handOver?.handle === handle && chat.sessionId !== sessionId ? chat : undefined;
}

export const versionOf = ({ size, modifiedMs }: Source): string => `${size} ${modifiedMs}`;

export const isCompressed = (file: string): boolean => file.endsWith(".zst");

/** Compressing a file changes its size, and keeps its time. */
export function isUpToDate(progress: ImportProgress | undefined, source: Source): boolean {
  return isCompressed(source.file) ? progress?.modifiedMs === source.modifiedMs : progress?.size === source.size;
}

export async function transcriptsOf(host: Host, agent: AgentId): Promise<Transcripts | undefined> {
  return (await host.catalog.agent(agent).ownCli?.())?.transcripts;
}

export async function requireTranscripts(host: Host, agent: AgentId): Promise<Transcripts> {
  const transcripts = await transcriptsOf(host, agent);
  if (!transcripts) throw invalid(`Hostler cannot import the conversations of ${agent}'s own CLI.`);
  return transcripts;
}

export async function transcriptFiles(transcripts: Transcripts): Promise<TranscriptFile[]> {
  const found = await Promise.all(
    transcripts.folders.map(async (folder) => {
      const paths = await readdir(folder, { recursive: true }).catch((error: unknown) => {
        if (errnoOf(error) === "ENOENT") return [];
        throw invalid(`Cannot read ${folder} (${errnoOf(error)}).`);
      });
      return paths.flatMap((path) => fileAt(transcripts, folder, path) ?? []);
    }),
  );
  return found.flat();
}

/** One for each conversation. While a file is there both compressed and plain, the plain one is written to. */
export function latestFiles(files: TranscriptFile[]): TranscriptFile[] {
  const rank = ({ sequel = "", file }: TranscriptFile) => `${sequel} ${isCompressed(file) ? 0 : 1}`;
  const latest = new Map<string, TranscriptFile>();
  for (const each of files) {
    if (rank(each) >= rank(latest.get(each.handle) ?? each)) latest.set(each.handle, each);
  }
  return [...latest.values()];
}

function fileAt(transcripts: Transcripts, folder: string, path: string): TranscriptFile | undefined {
  const [, handle, sequel] = transcripts.path.exec(path.replaceAll(sep, "/")) ?? [];
  return handle ? { file: join(folder, path), handle, sequel } : undefined;
}

export async function sourceAt(agent: AgentId, transcripts: Transcripts, file: string): Promise<Source> {
  const { folders } = transcripts;
  const folder = folders.find((each) => isInside(each, file));
  const found = folder && fileAt(transcripts, folder, relative(folder, file));
  if (!found) throw invalid(`${file} is not one of ${agent}'s transcripts, which are in ${folders.join(" and ")}.`);
  const stats = await stat(file).catch((error: unknown) => {
    throw invalid(`Cannot read ${file} (${errnoOf(error)}).`);
  });
  if (!stats.isFile()) throw invalid(`${file} is not a file.`);
  return {
    ...found,
    agent,
    transcripts,
    sessionId: idFor(agent, found.handle),
    size: stats.size,
    modifiedMs: stats.mtimeMs,
  };
}

/** A UUID of version 8, which is for ids made from a name. */
function idFor(agent: AgentId, handle: string): SessionId {
  const hex = createHash("sha256").update(`${agent}\n${handle}`).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5") as SessionId;
}
