// The transcripts that a runtime's own CLI has left, and how far each has been imported.
import { createHash } from "node:crypto";
import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Transcripts } from "../../agents/own-cli.ts";
import { isInside } from "../../config/is-inside.ts";
import { errnoOf, invalid } from "../../protocol/errors.ts";
import type { AgentId, SessionId } from "../../protocol/identity.ts";
import type { Host } from "../host.ts";

export interface Source {
  agent: AgentId;
  transcripts: Transcripts;
  file: string;
  handle: string;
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
  turns: number;
  /** The file's, once all of it has been read. */
  size?: number;
}

const progressTable = (host: Host) => host.store.documents<ImportProgress>("import");
export const progressOf = (host: Host, session: SessionId) => progressTable(host).get(session, "");
export const saveProgress = (host: Host, session: SessionId, progress: ImportProgress) =>
  progressTable(host).set(session, "", progress);

export async function transcriptsOf(host: Host, agent: AgentId): Promise<Transcripts | undefined> {
  return (await host.catalog.agent(agent).ownCli?.())?.transcripts;
}

export async function requireTranscripts(host: Host, agent: AgentId): Promise<Transcripts> {
  const transcripts = await transcriptsOf(host, agent);
  if (!transcripts) throw invalid(`Hostler cannot import the conversations of ${agent}'s own CLI.`);
  return transcripts;
}

export async function transcriptFiles({ folder, path }: Transcripts): Promise<string[]> {
  const paths = await readdir(folder, { recursive: true }).catch((error: unknown) => {
    if (errnoOf(error) === "ENOENT") return [];
    throw invalid(`Cannot read ${folder} (${errnoOf(error)}).`);
  });
  return paths.filter((each) => path.test(each.replaceAll(sep, "/"))).map((each) => join(folder, each));
}

export async function sourceAt(agent: AgentId, transcripts: Transcripts, file: string): Promise<Source> {
  const { folder, path } = transcripts;
  const handle = isInside(folder, file) && path.exec(relative(folder, file).replaceAll(sep, "/"))?.[1];
  if (!handle) throw invalid(`${file} is not one of ${agent}'s transcripts, which are in ${folder}.`);
  const stats = await stat(file).catch((error: unknown) => {
    throw invalid(`Cannot read ${file} (${errnoOf(error)}).`);
  });
  if (!stats.isFile()) throw invalid(`${file} is not a file.`);
  return {
    agent,
    transcripts,
    file,
    handle,
    sessionId: idFor(agent, handle),
    size: stats.size,
    modifiedMs: stats.mtimeMs,
  };
}

/** A UUID of version 8, which is for ids made from a name. */
function idFor(agent: AgentId, handle: string): SessionId {
  const hex = createHash("sha256").update(`${agent}\n${handle}`).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5") as SessionId;
}
