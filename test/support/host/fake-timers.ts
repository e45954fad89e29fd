import { onTestFinished, vi } from "vitest";

/** Puts the timers of a host that runs in this process under the test's control, until the test ends. */
export function fakeHostTimers(options: { shouldAdvanceTime?: boolean } = {}): void {
  const elapsedMs = Math.ceil(performance.now());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"], ...options });
  onTestFinished(() => void vi.useRealTimers());
  // The fake clock starts at zero, and the real one never goes back.
  vi.advanceTimersByTime(elapsedMs);
}
