import { onTestFinished, vi } from "vitest";

/** Lets the test wind on the timers of a host that runs in this process. They also run by themselves. */
export function fakeHostTimers(): void {
  const elapsedMs = Math.ceil(performance.now());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  // The fake clock starts at zero, and the real one never goes back.
  vi.advanceTimersByTime(elapsedMs);
}
