import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Catalog } from "../../../src/agents/models/catalog.ts";
import { afterAwake } from "../../../src/config/awake-time.ts";
import { runGit } from "../../../src/workspace/git/process.ts";

let nowMs = 0;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  vi.spyOn(performance, "now").mockImplementation(() => nowMs);
});
afterEach(() => void vi.useRealTimers());

/** However long the machine has slept, a timer that is set fires once on waking. */
function pass(ms: number): void {
  nowMs += ms;
  vi.advanceTimersToNextTimer();
}

const sleep = () => pass(3_600_000);

test("a timer counts only time awake", () => {
  const ring = vi.fn();
  afterAwake(2000, ring);
  pass(1000);
  sleep();
  expect(ring).not.toHaveBeenCalled();
  pass(1000);
  expect(ring).toHaveBeenCalledOnce();
});

test("git goes on after a sleep", async () => {
  const running = runGit(["--version"], { env: { PATH: process.env.PATH! } });
  sleep();
  expect((await running).code).toBe(0);
});

test("an agent that is listing its models goes on after a sleep", async () => {
  const catalog = new Catalog({
    agents: new Map([["slow", { displayName: "Slow", probe: async () => ({ models: [] }) }]]),
    facts: new Map(),
    now: () => nowMs,
    probeTimeoutMs: () => 60_000,
    fingerprint: () => "",
    onChange() {},
  });
  const checking = catalog.check("slow");
  sleep();
  await checking;
  expect(catalog.status("slow").state).toBe("ready");
});
