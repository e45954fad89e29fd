// A mark is an environment variable that an agent's descendants inherit, however they detach themselves.
// Its name stands for one run of a host and its value for one spawn, so the marks of nested hosts add up.

const PREFIX = "HOSTLER_MARK_";

export const markEnv = (runId: string, spawnId: string): Record<string, string> => ({ [PREFIX + runId]: spawnId });

/** What to look for in an environment. Without `spawnId`, it matches all that the run has spawned. */
export const markText = (runId: string, spawnId = ""): string => `${PREFIX}${runId}=${spawnId}`;

/** The marks of the hosts that this process descends from. */
export function inheritedMarks(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (name.startsWith(PREFIX) && value ? [[name, value]] : [])),
  );
}
