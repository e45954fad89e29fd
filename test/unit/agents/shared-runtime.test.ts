import { once } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { SharedRuntime } from "../../../src/agents/shared-runtime.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const processes = [];
  const shared = new SharedRuntime(async (signal) => {
    const process = { signal };
    process.exited = new Promise((resolve) => {
      process.die = (message) => resolve({ kind: "crashed", message });
      void once(signal, "abort").then(() => process.die("killed"));
    });
    processes.push(process);
    return process;
  });
  async function openChat() {
    const [events, abort] = [[], new AbortController()];
    return { events, abort, ...(await shared.join({ signal: abort.signal, emit: (event) => events.push(event) })) };
  }
  return { shared, processes, openChat };
}

test("chats share one process, which stops soon after the last has left", async () => {
  const { processes, openChat } = setUp();
  const [first, second] = await Promise.all([openChat(), openChat()]);

  first.leave();
  await vi.runAllTimersAsync();
  expect(processes.map(({ signal }) => signal.aborted)).toEqual([false]);

  second.leave();
  await vi.runAllTimersAsync();
  expect(processes.map(({ signal }) => signal.aborted)).toEqual([true]);
  expect([...first.events, ...second.events]).toEqual([]);
});

test("a chat that follows a probe gets the probe's process", async () => {
  const { shared, openChat } = setUp();
  const probed = await shared.borrow(new AbortController().signal, async (runtime) => runtime);

  await vi.advanceTimersByTimeAsync(500);
  const chat = await openChat();
  await vi.runAllTimersAsync();

  expect(chat.runtime).toBe(probed);
  expect(probed.signal.aborted).toBe(false);
});

test("every chat hears of a death, and the next gets a new process", async () => {
  const { processes, openChat } = setUp();
  const chats = [await openChat(), await openChat()];

  processes[0].die("no credits");
  await vi.runAllTimersAsync();

  for (const { events } of chats) {
    expect(events).toMatchObject([{ type: "exited", failure: { message: "no credits" } }]);
  }
  expect((await openChat()).runtime).toBe(processes[1]);
});

test("aborting a chat ends the process, and only the other chats are told", async () => {
  const { processes, openChat } = setUp();
  const [hung, bystander] = [await openChat(), await openChat()];

  hung.abort.abort();
  await vi.runAllTimersAsync();

  expect(processes[0].signal.aborted).toBe(true);
  expect(hung.events).toEqual([]);
  expect(bystander.events).toMatchObject([{ type: "exited" }]);
});

test("a failed start is tried again for the next user", async () => {
  const start = vi.fn().mockRejectedValueOnce(new Error("not installed"));
  const shared = new SharedRuntime(start.mockResolvedValue({ exited: new Promise(() => {}) }));
  const probe = () => shared.borrow(new AbortController().signal, async () => "models");

  await expect(probe()).rejects.toThrow("not installed");
  await expect(probe()).resolves.toBe("models");
});
