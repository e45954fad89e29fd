import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FIRST_SUBSCRIBER_MS } from "../../src/host/resources/watches.ts";
import { MAX_WATCHES } from "../../src/protocol/limits.ts";
import { fakeHostTimers } from "../support/host/fake-timers.ts";
import { hostWithFiles, uriOf } from "../support/host/files.ts";
import { writeFile } from "../support/host/index.ts";
import type { Wire } from "../support/host/wire.ts";

async function watch(wire: Wire, params: { uri: string } & Record<string, unknown>) {
  const { channel } = await wire.result("createResourceWatch", params);
  const state = await wire.state(channel);
  /** Such as "added /sub/a". */
  const changes = (): string[] =>
    wire
      .actionsOn(channel)
      .flatMap(({ changes }) => changes.items.map(({ type, uri }) => `${type} ${uri.replace(params.uri, "")}`));
  return { channel, state, changes, sees: (change: string) => expect.poll(changes).toContain(change) };
}

test("a watch reports what is added, updated and deleted, under the root as it was spelled", async () => {
  const { wire, folder, at } = await hostWithFiles({ "real/sub/old": "", "real/saved": "1" });
  symlinkSync("real", join(folder, "link"));
  const watched = await watch(wire, { uri: at("link"), recursive: true });
  expect(watched.state).toEqual({ root: at("link"), recursive: true });

  writeFile(join(folder, "real/sub/deep/new file"), "");
  rmSync(join(folder, "real/sub/old"));
  await wire.result("resourceWrite", { uri: at("real/saved"), data: "22", encoding: "utf-8" });
  const expected = ["added /sub/deep", "added /sub/deep/new%20file", "deleted /sub/old", "updated /saved"];
  await expect.poll(() => [...new Set(watched.changes())].sort()).toEqual(expected);
  expect((await wire.dispatch(watched.channel, { type: "resourceWatch/changed" })).rejectionReason).toMatch(
    /Only the host/,
  );
});

test("a watch on one file outlasts its being replaced", async () => {
  const { wire, folder, at } = await hostWithFiles({ file: "1" });
  const watched = await watch(wire, { uri: at("file") });
  writeFile(join(folder, "next"), "22");
  renameSync(join(folder, "next"), join(folder, "file"));
  await watched.sees("updated ");
  rmSync(join(folder, "file"));
  await watched.sees("deleted ");
});

test.each([
  [{}, ["/a.ts", "/a.md"]],
  [{ recursive: true }, ["/a.ts", "/a.md", "/src/.b.ts", "/out/c.ts"]],
  [{ recursive: true, includes: { items: ["**/*.ts"] }, excludes: { items: ["out/**"] } }, ["/a.ts", "/src/.b.ts"]],
  [{ recursive: true, includes: { items: ["node_modules/**", "*.ts"] } }, ["/a.ts", "/node_modules/d.ts"]],
])("with %j it reports %j, and nothing through a link", async (options, expected) => {
  const { wire, folder, outside } = await hostWithFiles({ "src/x": "", "out/x": "", "node_modules/x": "" });
  symlinkSync(outside, join(folder, "link"));
  const watched = await watch(wire, { uri: uriOf(folder), ...options });
  for (const name of ["link/e.ts", "node_modules/d.ts", "out/c.ts", "src/.b.ts", "a.md", "a.ts"]) {
    writeFile(join(folder, name), "");
  }
  for (const name of expected) await watched.sees(`added ${name}`);
  writeFile(join(folder, "last.ts"), "");
  await watched.sees("added /last.ts");
  const paths = new Set(watched.changes().map((change) => change.split(" ")[1]));
  expect(paths).toEqual(new Set([...expected, "/last.ts"]));
});

test("a burst comes in a few bounded batches", async () => {
  const { wire, folder } = await hostWithFiles();
  const watched = await watch(wire, { uri: uriOf(folder) });
  for (let index = 0; index < 1500; index++) writeFile(join(folder, `${index}`), "");
  await expect.poll(() => watched.changes().filter((change) => change.startsWith("added"))).toHaveLength(1500);
  const sizes = wire.actionsOn(watched.channel).map(({ changes }) => changes.items.length);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1000);
  expect(sizes.length).toBeLessThan(500);
});

test("a watch is freed when its last subscriber leaves, which makes room for another", async () => {
  const { rig, wire, folder, at, codeOf } = await hostWithFiles();
  const uri = uriOf(folder);
  expect(await codeOf("createResourceWatch", { uri: at("none") })).toBe(-32008);
  const { channel } = await watch(wire, { uri });
  const other = await rig.connect([channel]);
  for (let count = 1; count < MAX_WATCHES; count++) await watch(wire, { uri });

  wire.send({ method: "unsubscribe", params: { channel } });
  expect(await codeOf("createResourceWatch", { uri })).toBe(-32602);
  other.send({ method: "unsubscribe", params: { channel } });
  await other.settled();
  expect(await codeOf("subscribe", { channel })).toBe(-32001);
  expect(await codeOf("createResourceWatch", { uri })).toBeUndefined();
});

test("a watch is freed if nobody ever subscribes", async () => {
  const { wire, folder, codeOf } = await hostWithFiles();
  fakeHostTimers();
  const followed = await watch(wire, { uri: uriOf(folder) });
  const { channel } = await wire.result("createResourceWatch", { uri: uriOf(folder) });
  vi.advanceTimersByTime(FIRST_SUBSCRIBER_MS);
  expect(await codeOf("subscribe", { channel })).toBe(-32001);
  expect(await codeOf("subscribe", { channel: followed.channel })).toBeUndefined();
});
