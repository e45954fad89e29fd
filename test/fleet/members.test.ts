// What hosts publish of themselves and their sessions, and where new sessions go.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { machineOf, ROOT_CHANNEL } from "../../src/client/index.ts";
import { TestFleet, type TestMachine } from "../support/fleet/fleet.ts";

let fleet: TestFleet;
beforeAll(async () => {
  fleet = await TestFleet.start({ level: "edits" });
  await fleet.b.join({ labels: ["GPU", "linux"] });
  await fleet.c.join({ labels: ["linux"] });
  await vi.waitUntil(async () => (await fleet.a.status()).machines[2].labels.length > 0, 60_000);
});
afterAll(async () => {
  const errors = fleet.machines.flatMap(({ host }) => host.sandbox.loggedErrors());
  await fleet.close();
  expect(errors).toEqual([]);
});

async function titled({ host, project }: TestMachine, title: string, { folder = project, channel = "" } = {}) {
  const session = channel || `ahp-session:/${crypto.randomUUID()}`;
  await host.client.request("createSession", { channel: session, provider: "demo", workingDirectories: [folder] });
  await host.client.dispatch(session, { type: "session/titleChanged", title });
  return session;
}
const seenBy = async ({ host }: TestMachine, uri: string) => (await host.sessions()).find((s) => s.resource === uri);
const place = (wish: object) =>
  fleet.a.host.client.request("x-hostler/place", { provider: "demo", folder: fleet.a.project, ...wish });

test("`fleet ls` and `models` show what each machine offers", async () => {
  const [ls, models] = await Promise.all([
    fleet.a.host.run(["fleet", "ls"]),
    fleet.a.host.run(["models", "--agent", "demo"]),
  ]);

  expect(ls.stdout).toMatch(/^a +this one +0 +- +edits +- +demo +\/.*project-/m);
  expect(ls.stdout).toMatch(/^b +reachable +0 +- +edits +gpu,linux +demo /m);
  expect(ls.stderr).toContain("Connected.");
  expect(models.stdout).toMatch(/^this one +demo +scripted.*\nb +demo +scripted.*\nc +demo +scripted/m);
});

test("a session is listed everywhere, follows its owner, and goes when it is deleted", async () => {
  const { a, b } = fleet;
  const unoffered = await titled(b, "Private", { folder: b.host.sandbox.project() });
  const session = await titled(b, "First");
  await expect.poll(() => seenBy(a, session)).toMatchObject({ title: "First", provider: "demo" });
  expect(machineOf((await seenBy(a, session))!)).toEqual({ name: "b", isReachable: true });
  expect(await seenBy(a, unoffered)).toBeUndefined();

  await b.host.client.dispatch(session, { type: "session/titleChanged", title: "Second" });
  await b.host.client.request("createChat", { channel: session, chat: `ahp-chat:/${crypto.randomUUID()}` });
  await expect.poll(() => seenBy(a, session)).toMatchObject({ title: "Second", chats: [{}, {}] });
  expect((await a.host.run(["ls"])).stdout).toMatch(new RegExp(`idle .* b:${b.project} +Second`));
  const folders = await a.host.client.request("sessionConfigCompletions", { property: "folder", query: "project" });
  expect(folders.items).toEqual([]);

  await b.host.client.request("disposeSession", { channel: session });
  await expect.poll(() => seenBy(a, session)).toBeUndefined();
});

test("a client starts a session in another machine's project by the URI under which that is listed", async () => {
  const { a, c } = fleet;
  const listed = await titled(c, "Listed");
  await expect.poll(() => seenBy(a, listed)).toBeDefined();

  const session = await titled(a, "Beside it", { folder: (await seenBy(a, listed))!.project!.uri });

  expect(await seenBy(c, session)).toMatchObject({ workingDirectories: [`file://${c.project}`] });
  const moved = a.host.client.dispatch(await titled(a, "Here"), {
    type: "session/configChanged",
    config: { machine: "c" },
  });
  await expect(moved).rejects.toThrow("Start a new one on c.");
});

test("a session is withdrawn while its project is not offered", async () => {
  const { a, c } = fleet;
  const session = await titled(c, "Now and then");
  await expect.poll(() => seenBy(a, session)).toBeDefined();

  await c.join({ offers: [] });
  await expect.poll(() => seenBy(a, session)).toBeUndefined();
  await expect(place({ machine: "c" })).rejects.toThrow(/c does not offer .* It offers: no project/);

  await c.join({ labels: ["linux"] });
  await expect.poll(() => seenBy(a, session)).toBeDefined();
});

test("a machine cannot replace, shadow or remove a session of another's by using its id", async () => {
  const { a, b, c } = fleet;
  const own = await titled(a, "Mine", { folder: a.host.sandbox.project() });
  const start = own.slice(0, "ahp-session:/".length + 8);
  await c.join({ offers: [] });
  const third = await titled(c, "Copy");
  await titled(b, "Original", { channel: third });
  await expect.poll(() => seenBy(a, third)).toMatchObject({ title: "Original" });

  await c.join({ labels: ["linux"] });
  for (const channel of [own, start]) await titled(c, "Copy", { channel });
  const last = await titled(c, "Last");
  await expect.poll(() => seenBy(a, last)).toBeDefined();
  expect((await a.host.sessions()).filter(({ title }) => title === "Copy")).toEqual([]);

  for (const channel of [own, third, last]) await c.host.client.request("disposeSession", { channel });
  await expect.poll(() => seenBy(a, last)).toBeUndefined();
  expect([(await seenBy(a, own))?.title, (await seenBy(a, third))?.title]).toEqual(["Mine", "Original"]);
});

test("a session goes to a name, a label or the least loaded, and a burst spreads out", async () => {
  const burst = await Promise.all(Array.from({ length: 6 }, () => place({ machine: "any" })));
  expect(burst.map((each) => each?.machine ?? "a").toSorted()).toEqual(["a", "a", "b", "b", "c", "c"]);

  expect(await place({ machine: "B" })).toEqual({ machine: "b", provider: "demo", model: "scripted" });
  expect(await place({ machine: "gpu", provider: undefined, model: "Scripted demo" })).toMatchObject({ machine: "b" });
  expect(await place({ machine: "a" })).toBeNull();
  expect(await place({ model: "scripted" })).toBeNull();
  const byName = { folder: fleet.a.host.sandbox.folder(), project: fleet.c.project.split("/").at(-1) };
  expect(await place(byName)).toMatchObject({ machine: "c" });

  const { schema, values } = await fleet.a.host.client.request("resolveSessionConfig", { channel: ROOT_CHANNEL });
  expect([schema.properties.machine.enum, values.machine]).toEqual([["a", "b", "c", "any", "gpu", "linux"], "a"]);
});

test.each([
  [{ machine: "mars" }, 'No machine has the name or label "mars". Use any, or one of: a, b (gpu, linux), c (linux).'],
  [{ machine: "linux", level: "full" }, /b offers no permission level above edits.* c offers no permission level/],
  [{ machine: "b", provider: "codex" }, "b has no agent codex, only: demo."],
  [{ machine: "b", model: "opus" }, /b answers: No model of demo matches "opus"/],
])("a refusal says what is offered where: %j", async (wish, reason) => {
  await expect(place(wish)).rejects.toThrow(reason);
});

test("a project is matched by its remote in any spelling, and no credential is published", async () => {
  const { a, b } = fleet;
  const [here, there] = [a.host.sandbox.project(), b.host.sandbox.project()];
  await expect(place({ machine: "b", folder: here })).rejects.toThrow(`${here} has no git remote`);
  execFileSync("git", ["-C", here, "remote", "add", "origin", "git@forge.invalid:Acme/app.git"]);
  execFileSync("git", ["-C", there, "remote", "add", "origin", "https://me:hunter2@forge.invalid/acme/app"]);
  mkdirSync(join(here, "docs"));

  await b.join({ offers: [b.project, there] });

  await expect.poll(() => place({ machine: "b", folder: join(here, "docs") })).toMatchObject({ machine: "b" });
  expect(JSON.stringify(await a.status())).not.toContain("hunter2");
});

test("sessions read as unreachable while their machine is away, even after a restart, and then catch up", async () => {
  const { a, b } = fleet;
  const [kept, deleted] = [await titled(b, "Kept"), await titled(b, "Deleted")];
  await expect.poll(() => seenBy(a, deleted)).toBeDefined();
  const told: unknown[] = [];
  await a.host.client.subscribe("root", ROOT_CHANNEL);
  a.host.client.onNotification("root/sessionSummaryChanged", ({ session, changes }) => {
    if (session === kept) told.push(machineOf(changes));
  });

  a.link.cut();
  await expect.poll(() => told).toContainEqual({ name: "b", isReachable: false });
  await b.host.client.dispatch(kept, { type: "session/titleChanged", title: "Renamed" });
  await b.host.client.request("disposeSession", { channel: deleted });
  await a.host.kill();
  await a.host.restart();

  expect((await a.host.run(["ls"])).stdout).toMatch(/unreachable .* Kept/);
  expect((await seenBy(a, kept))?.project?.displayName).toMatch(/\(b, unreachable\)$/);
  expect((await a.status()).problem).toContain("Not connected.");
  await expect(place({ machine: "b" })).rejects.toThrow("b is unreachable.");
  expect(await place({ machine: "any" })).toBeNull();
  await (await a.host.openChat({ folder: a.project })).send("Hello");

  a.link.mend();
  await expect.poll(() => seenBy(a, kept)).toMatchObject({ title: "Renamed" });
  await expect.poll(() => seenBy(a, deleted)).toBeUndefined();
  await expect.poll(async () => machineOf((await seenBy(a, kept))!)?.isReachable).toBe(true);
});

test("a session that was deleted goes, even if the server has lost the word of it", async () => {
  const { a, b, server } = fleet;
  const [kept, deleted] = [await titled(b, "Kept"), await titled(b, "Deleted")];
  await expect.poll(() => seenBy(a, deleted)).toBeDefined();

  await server.kill({ amnesia: true });
  await b.host.client.request("disposeSession", { channel: deleted });
  await server.restart();

  await expect.poll(() => seenBy(a, deleted)).toBeUndefined();
  expect(await seenBy(a, kept)).toBeDefined();
  await fleet.connected();
});

test("leaving withdraws all that the host published, and all that it knew", async () => {
  const { a, b } = fleet;
  const [mine, theirs] = [await titled(b, "Mine"), await titled(a, "Theirs")];
  await expect.poll(() => Promise.all([seenBy(a, mine), seenBy(b, theirs)])).not.toContain(undefined);

  expect(await b.host.run(["fleet", "leave"])).toMatchObject({ code: 0, stderr: "" });

  expect((await b.host.sessions()).filter(machineOf)).toEqual([]);
  expect(await seenBy(b, mine)).toBeDefined();
  expect(await b.status()).toBeNull();
  await expect.poll(async () => (await a.status()).machines.map(({ name }) => name)).toEqual(["a", "c"]);
  await expect.poll(() => seenBy(a, mine)).toBeUndefined();
});
