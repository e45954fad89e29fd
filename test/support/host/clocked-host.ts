// The real host and store with no server, on a clock that the test can run, set and put to sleep.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { Automations } from "../../../src/automations/automations.ts";
import { AUTOMATIONS_CHANNEL, type AutomationEntry, automationUri, reduce } from "../../../src/client/index.ts";
import type { Settings } from "../../../src/config/settings.ts";
import { dispatch } from "../../../src/host/dispatch/dispatch.ts";
import { Host } from "../../../src/host/host.ts";
import { recover } from "../../../src/host/recovery.ts";
import { snapshot } from "../../../src/host/snapshots.ts";
import { callMethod } from "../../../src/server/methods/index.ts";
import { Database } from "../../../src/store/database.ts";
import { openStore } from "../../../src/store/store.ts";
import { createTools } from "../../../src/tools/index.ts";
import { FakeClock } from "../../simulation/clock.ts";
import { scriptedAgent, type ScriptedTurn } from "../scripted-agent.ts";
import { Sandbox } from "./sandbox.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

const PERSON = { clientId: "person" };

interface Options {
  start?: string;
  settings?: Settings;
  env?: Record<string, string>;
  /** By default each turn ends at once. */
  play?: (turn: ScriptedTurn) => unknown;
}

export async function clockedHost(options: Options = {}) {
  const { start = "2030-01-07T08:00:00Z", settings = {}, env = {}, play = (turn) => turn.end("Done.") } = options;
  const sandbox = new Sandbox();
  const database = new Database(":memory:");
  const turns: ScriptedTurn[] = [];
  const warnings: object[] = [];
  const errors: unknown[] = [];
  let timers = new FakeClock(0);
  let offsetMs = Date.parse(start);
  let host: Host;
  let automations: Automations;
  let mirrored = { entries: [] };
  let rejection: string | undefined;

  function hear({ envelope }: any): void {
    rejection = envelope?.rejectionReason ?? rejection;
    if (envelope?.channel !== AUTOMATIONS_CHANNEL || envelope.rejectionReason) return;
    mirrored = reduce("automation", mirrored, envelope.action);
  }

  async function boot(): Promise<void> {
    host = new Host({
      store: openStore(database),
      clock: { now: () => rig.now(), awakeMs: () => timers.now(), after: (...args) => timers.after(...args) },
      log: { error: ({ err }) => errors.push(err), warn: (facts) => warnings.push(facts), info() {}, debug() {} },
      audience: { send: (broadcasts) => broadcasts.forEach(hear), maxLatencyMs: () => undefined },
      agents: new Map([["alpha", scriptedAgent((turn) => (turns.push(turn), play(turn)))]]),
      settings,
      defaultAgent: () => "alpha",
      dataFolder: sandbox.data,
      env,
      notificationEnv: env,
      scratchFolder: () => join(sandbox.home, "scratch"),
      agentFingerprint: () => "scripted",
      issueCredential: () => ({ token: "", mcpUrl: "", env: {}, revoke() {} }),
      createTools,
    });
    automations = new Automations(host);
    // The other features wait on real files and processes.
    host.features.splice(0, Infinity, automations);
    recover(host);
    const parts = [automations.schedules, automations.notifier, automations.resumer];
    await Promise.all(parts.filter(({ isInUse }) => isInUse).map((part) => part.load()));
    await nextTick();
  }

  const rig = {
    folder: sandbox.folder(),
    turns,
    warnings,
    now: () => offsetMs + timers.now(),
    state: (channel: string): any => snapshot(host, channel).state,
    isLoaded: (part: "schedules" | "notifier" | "resumer") => automations[part].isInUse,
    request: async (method: string, params: object): Promise<any> =>
      callMethod(method, { channel: AUTOMATIONS_CHANNEL, ...params }, { host, automations, peer: PERSON }),

    async dispatch(channel: string, action: object): Promise<void> {
      rejection = undefined;
      await dispatch(host, PERSON, { channel, clientSeq: 0, action });
      if (rejection) throw new Error(rejection);
      await nextTick();
    },

    /** Time passes, and timers fire. */
    async pass(ms: number): Promise<void> {
      const untilMs = timers.now() + ms;
      do await nextTick();
      while (timers.tick(untilMs));
    },

    /** The clock moves and no timer notices, as when it is set or the machine sleeps. */
    jump: (ms: number) => void (offsetMs += ms),

    async restart(downMs = 0): Promise<void> {
      await automations.close();
      await host.close();
      timers = new FakeClock(timers.now() + downMs);
      await boot();
    },

    /** Returns a function that gives its entry, after checking that its actions have led clients to the same. */
    async schedule(expression: string, { timeZone = "UTC", misfirePolicy, ...fields }: any = {}) {
      const resource = automationUri(randomUUID());
      const definition = {
        title: "Review",
        message: { text: "Review it.", origin: { kind: "automation" } },
        session: { workingDirectories: [rig.folder] },
        enabled: true,
        triggers: [{ id: "t", kind: "schedule", schedule: { expression, timeZone }, misfirePolicy }],
        ...fields,
      };
      await rig.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/createRequested", resource, definition });
      return (): AutomationEntry => {
        expect(mirrored).toEqual(rig.state(AUTOMATIONS_CHANNEL));
        return mirrored.entries.find((entry) => entry.resource === resource);
      };
    },

    update: ({ resource }: AutomationEntry, changes: object) =>
      rig.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/updateRequested", resource, changes }),

    /** Sends `text` to a new session, or to the chat given. */
    async send(text: string, chat?: string): Promise<{ session: string; chat: string }> {
      const session = `ahp-session:/${randomUUID()}`;
      if (!chat) await rig.request("createSession", { channel: session, workingDirectories: [rig.folder] });
      chat ??= rig.state(session).defaultChat as string;
      const message = { text, origin: { kind: "user" } };
      await rig.dispatch(chat, { type: "chat/pendingMessageSet", kind: "queued", id: randomUUID(), message });
      return { session, chat };
    },
  };

  await boot();
  onTestFinished(async () => {
    await host.close();
    database.close();
    sandbox.remove();
    expect(errors).toEqual([]);
  });
  return rig;
}
