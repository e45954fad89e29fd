// What the host knows of a runtime's own CLI: where it keeps its conversations, and how it reopens one.
import type { JsonObject } from "../protocol/state.ts";
import type { Prompt } from "./agent.ts";
import type { ContentEvent } from "./events.ts";

export interface OwnCli {
  /** The words of the command that reopens the conversation behind `handle`. */
  resumeCommand(handle: string): string[];
  /** The variables that tell it where its conversations are, for those that are set. */
  env?: Record<string, string | undefined>;
  /** Absent if its conversations cannot be imported. */
  transcripts?: Transcripts;
  /** For a CLI without transcripts: all of one conversation, from which a chat gets the turns that were added there. */
  history?: (handle: string, cwd: string, signal: AbortSignal) => Promise<TimedEvent[]>;
}

export interface TimedEvent {
  event: PastEvent;
  atMs: number;
}

/**
 * Files with one JSON record on each line. A record's `timestamp` is its time. A name that ends in `.zst` is of a file
 * that has been compressed since.
 */
export interface Transcripts {
  folders: string[];
  /**
   * Matches a transcript's path within a folder, written with `/`. Its first group is the conversation's handle. A
   * second is the id of a later file of that conversation, and the file with the greatest stands for it.
   */
  path: RegExp;
  /** What a file goes on from, by its first record. */
  baseOf?(first: JsonObject): TranscriptBase | undefined;
  open(file: string): Promise<TranscriptReader>;
}

/** The first `bytes` of the file with this id or else this handle, or of the one with this name in the same folder. */
export type TranscriptBase = { bytes: number } & ({ id: string } | { name: string });

/** Takes one file's records in order. It gives nothing for bookkeeping, and undefined for a record it does not know. */
export type TranscriptReader = (record: JsonObject) => PastEvent[] | undefined;

export type PastEvent =
  | ContentEvent
  | { type: "folder"; cwd: string }
  | { type: "title"; title: string }
  /** Hostler or another conversation began this one, so it is not imported. It comes before the first reply. */
  | { type: "notOwn" }
  /** Starts a turn. */
  | ({ type: "prompt" } & Pick<Prompt, "text" | "images">)
  /** The person went back, and only the first `keep` turns stand. */
  | { type: "rewound"; keep: number }
  /** Only from a runtime whose fork leaves the original untouched and takes the host tools. Others get a retelling. */
  | { type: "checkpoint"; checkpoint: string }
  | { type: "cancelled" }
  | { type: "failed"; message: string };
