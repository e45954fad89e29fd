// Runs each behaviour on every real agent.
import { randomUUID } from "node:crypto";
import { test as base, describe, onTestFailed, onTestFinished } from "vitest";
import { profiles, type Profile } from "./agents/index.ts";
import type { TestChat } from "./host/index.ts";
import { Rig, type RigOptions } from "./rig.ts";

export interface Fixtures {
  agent: Profile;
  /** Shared by the tests of a file. The sessions that a test creates on it are deleted afterwards. */
  rig: Rig;
  /** Opens a chat that the agent's tests in this file take turns in, since starting a runtime is what costs time. */
  share(name: string, open: () => Promise<TestChat>): Promise<TestChat>;
  /** A shared chat, at first with every permission. */
  chat: TestChat;
  /** Tells the table in docs/agents.md that the runtime lacks this, and what the test asserts in its place. */
  instead(outcome: "host" | "refused" | "absent"): void;
}

interface Scopes {
  $file: { shared: { rig: Rig; chats: Map<string, TestChat> } };
  $test: Fixtures;
}

const withFixtures = base.extend<Scopes>({
  shared: [
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const rig = await Rig.start();
      await use({ rig, chats: new Map() });
      await rig.close();
    },
    { scope: "file" },
  ],

  agent: ({ task }, use) => use(profiles.find(({ id }) => id === task.suite?.name)!),

  async rig({ shared: { rig, chats }, task }, use) {
    const logStart = rig.host.process.stderr.length;
    await use(rig);
    if (task.result?.state === "fail") {
      console.error(rig.host.process.stderr.slice(logStart));
      // Whatever state the failure left a chat in must not fail the next test too.
      chats.clear();
    }
    await deleteSessions(rig, [...chats.values()]);
  },

  share: ({ shared: { chats }, agent }, use) =>
    use(async (name, open) => {
      const key = `${agent.id} ${name}`;
      if (!chats.has(key)) chats.set(key, await open());
      return chats.get(key)!;
    }),

  chat: async ({ rig, share, agent }, use) => use(await share("chat", () => rig.open(agent))),

  instead: ({ task }, use) => use((outcome) => void Object.assign(task.meta, { instead: outcome })),
});

/** Each test's full name starts with the agent's id, so `-t "^codex"` picks one agent. */
export function onEveryAgent(define: (test: typeof withFixtures) => void): void {
  for (const { id } of profiles) describe(id, () => define(withFixtures));
}

/** A host of the running test's own, for one that kills it or needs other settings. */
export async function rigForTest(options: RigOptions): Promise<Rig> {
  const rig = await Rig.start(options);
  onTestFinished(() => rig.close());
  onTestFailed(() => console.error(rig.host.process.stderr));
  return rig;
}

/** A word that no other test uses. */
export function unique(label: string): string {
  return `${label}-${randomUUID().slice(0, 8)}`;
}

async function deleteSessions({ host }: Rig, kept: TestChat[]): Promise<void> {
  for (const { resource } of await host.sessions()) {
    if (kept.some((chat) => chat.session.uri === resource)) continue;
    await host.client.request("disposeSession", { channel: resource });
  }
}
