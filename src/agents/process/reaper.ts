// A program of its own: ends the agents of a host once that host's end of its stdin has closed.
import { finished } from "node:stream/promises";
import { markText } from "./marks.ts";
import { endTree } from "./process-tree.ts";
import { readRecord, removeRecord } from "./run-records.ts";

async function reap([stateFolder, runId]: string[]): Promise<void> {
  if (!stateFolder || !runId) throw new Error("Usage: reaper STATE_FOLDER RUN_ID");
  await finished(process.stdin.resume(), { writable: false }).catch(() => {
    // A broken pipe says the same as a closed one.
  });
  const survivors = await endTree({ mark: markText(runId), roots: readRecord(stateFolder, runId).roots });
  if (survivors.length === 0) removeRecord(stateFolder, runId);
}

void reap(process.argv.slice(2));
