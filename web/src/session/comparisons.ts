// The comparisons that this browser has shown, so that each of their sessions can lead back.
import { readStored, useStored, writeStored } from "../ui/stored.ts";

const KEY = "comparisons";
const MOST_KEPT = 50;

export function rememberComparison(sessions: string[]): void {
  const others = (readStored<string[][]>(KEY) ?? []).filter((each) => each.join() !== sessions.join());
  writeStored(KEY, [sessions, ...others].slice(0, MOST_KEPT));
}

export function useComparisonOf(session: string): string[] | undefined {
  const [comparisons] = useStored<string[][]>(KEY, []);
  return comparisons.find((sessions) => sessions.includes(session));
}
