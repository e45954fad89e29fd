// For a behaviour that has to sit out a real deadline.
import { beforeAll, afterAll, type RunnerTask } from "vitest";
import { profiles, type Profile } from "./agents/index.ts";
import { onEveryAgent } from "./conformance.ts";

const TIMEOUT_MS = 240_000;

/**
 * Runs `behaviour` on all the agents at once, from the start of the file and beside its other tests. Call it last in
 * the file, since that is where its tests wait for the outcome.
 */
export function onEveryAgentMeanwhile<Place extends { close(): Promise<void> }>(
  title: string,
  start: () => Promise<Place>,
  behaviour: (place: Place, agent: Profile) => Promise<void>,
): void {
  const outcomes = new Map<Profile, Promise<void>>();
  let place: Place | undefined;

  // oxlint-disable-next-line no-empty-pattern -- vitest reads a hook's needs from this pattern
  beforeAll(async ({}, file) => {
    for (const agent of profiles.filter(({ id }) => file.tasks.some((suite) => willRun(suite, id, title)))) {
      const outcome = behaviour((place ??= await start()), agent);
      outcome.catch(() => {}); // its test reports it
      outcomes.set(agent, outcome);
    }
  });
  afterAll(() => place?.close());
  onEveryAgent((test) => test(title, { timeout: TIMEOUT_MS }, ({ agent }) => outcomes.get(agent)));
}

function willRun(suite: RunnerTask, agentId: string, title: string): boolean {
  const tests = suite.type === "suite" && suite.name === agentId ? suite.tasks : [];
  return tests.some(({ name, mode }) => name === title && mode === "run");
}
