// Which files a client may reach.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startHost } from "../../src/app/index.ts";
import { hostWithFiles, uriOf } from "../support/host/files.ts";
import { Sandbox, writeFile } from "../support/host/index.ts";
import { ROOT, Wire } from "../support/host/wire.ts";

const TEXT = { data: "x", encoding: "utf-8" };

/** Every way to name a folder, or a file in it, in a request. `own` is a folder that the client may use. */
function requestsOn(folder: string, name: string, own: string): [string, object][] {
  const file = uriOf(folder, name);
  return [
    ["resourceRead", { uri: file }],
    ["resourceResolve", { uri: file }],
    ["resourceList", { uri: uriOf(folder) }],
    ["createResourceWatch", { uri: uriOf(folder) }],
    ["resourceWrite", { uri: file, ...TEXT }],
    ["resourceMkdir", { uri: uriOf(folder, "new") }],
    ["resourceCopy", { source: file, destination: uriOf(own, "copied") }],
    ["resourceCopy", { source: uriOf(own, "mine"), destination: file }],
    ["resourceMove", { source: file, destination: uriOf(own, "moved") }],
    ["resourceMove", { source: uriOf(own, "mine"), destination: file }],
    ["resourceDelete", { uri: file }],
  ];
}

test.each(["its path", "a link"])(
  "outside a session, by %s, each request is refused with one that helps",
  async (way) => {
    const { rig, folder, outside } = await hostWithFiles({ mine: "mine" });
    symlinkSync(outside, join(folder, "link"));
    for (const [method, params] of requestsOn(
      way === "a link" ? join(folder, "link") : outside,
      "secret.txt",
      folder,
    )) {
      const wire = await rig.connect();
      const { error } = await wire.call(method, params);
      expect(error, method).toMatchObject({ code: -32009, data: { request: { channel: ROOT } } });
      await wire.result("resourceRequest", error.data.request);
      await wire.result(method, params);
    }
  },
);

test("a path is judged by where it leads, whether or not anything is there", async () => {
  const { folder, outside, at, codeOf } = await hostWithFiles();
  writeFile(`${folder}-sibling/a`, "");
  symlinkSync(join(outside, "planted"), join(folder, "dangling"));

  for (const uri of [`${at("")}/../a`, `${at("")}/%2e%2e/a`, `${folder}/../a`, uriOf(`${folder}-sibling/a`)]) {
    expect(await codeOf("resourceRead", { uri })).toBe(-32009);
  }
  expect(await codeOf("resourceRead", { uri: uriOf(outside, "secret.txt/below") })).toBe(-32009);
  expect(await codeOf("resourceWrite", { uri: at("dangling"), ...TEXT })).toBe(-32009);
  expect(await codeOf("resourceMkdir", { uri: at("dangling/sub") })).toBe(-32009);
  expect(await codeOf("resourceDelete", { uri: at(""), recursive: true })).toBe(-32009);
  expect(readdirSync(outside)).toEqual(["secret.txt"]);
});

test("copying over a link, and copying or deleting a tree, never goes through one", async () => {
  const { wire, folder, outside, at, codeOf } = await hostWithFiles({ "tree/a": "", "other/out/secret.txt": "mine" });
  symlinkSync(outside, join(folder, "tree/out"));
  symlinkSync(outside, join(folder, "link"));

  await wire.result("resourceCopy", { source: at("tree"), destination: at("copy") });
  expect(await codeOf("resourceRead", { uri: at("copy/out/secret.txt") })).toBe(-32009);
  await wire.result("resourceCopy", { source: at("other"), destination: at("copy") });
  await wire.result("resourceCopy", { source: at("other/out"), destination: at("link") });
  await wire.result("resourceDelete", { uri: at("tree"), recursive: true });
  expect(readFileSync(join(outside, "secret.txt"), "utf8")).toBe("secret");
});

test("a grant is for one client and one right, and a session's folder closes with it", async () => {
  const { rig, wire, session, outside, at, codeOf } = await hostWithFiles({ a: "" });
  const uri = uriOf(outside, "secret.txt");
  await wire.result("resourceRequest", { uri: uriOf(outside) });
  expect(await codeOf("resourceRead", { uri })).toBeUndefined();
  expect(await codeOf("resourceWrite", { uri, ...TEXT })).toBe(-32009);

  const other = await rig.connect();
  await other.result("resourceRequest", { uri, write: true });
  expect((await other.call("resourceRead", { uri })).error.code).toBe(-32009);
  expect((await other.call("resourceMove", { source: uri, destination: at("b") })).error.code).toBe(-32009);

  await wire.result("disposeSession", { channel: session });
  expect(await codeOf("resourceRead", { uri: at("a") })).toBe(-32009);
});

test("a folder picker sees the names of the folders at home, and no more", async () => {
  const { rig, outside } = await hostWithFiles();
  const { home } = rig.sandbox;
  for (const name of ["code/app/main.c", "notes.txt", ".ssh/keys/id"]) writeFile(join(home, name), "");
  symlinkSync(outside, join(home, "code/link"));
  const wire = await Wire.open(rig.host);
  const { defaultDirectory } = await wire.result("initialize", { protocolVersions: ["1.0.0"], clientId: "picker" });
  const names = async (uri: string) => (await wire.result("resourceList", { uri })).entries.map(({ name }) => name);

  expect(defaultDirectory).toBe(uriOf(home));
  expect(await names(defaultDirectory)).toEqual(["code"]);
  expect(await wire.result("resourceResolve", { uri: uriOf(home, "code/app") })).toMatchObject({ type: "directory" });
  for (const name of ["notes.txt", ".ssh", ".ssh/keys", "code/link", ".."]) {
    for (const method of ["resourceRead", "resourceResolve", "resourceList"]) {
      expect((await wire.call(method, { uri: uriOf(home, name) })).error.code).toBe(-32009);
    }
  }
  await wire.result("resourceRequest", { uri: defaultDirectory });
  expect(await names(defaultDirectory)).toEqual(expect.arrayContaining([".ssh", "code", "notes.txt"]));
});

describe("the data folder", () => {
  /** It lies deep in a session's folder, is named by way of a link, and the client has been granted all around it. */
  async function exposed() {
    const sandbox = new Sandbox();
    const folder = sandbox.folder();
    mkdirSync(join(folder, "parent/data"), { recursive: true });
    symlinkSync("parent", join(folder, "alias"));
    writeFile(join(folder, "mine"), "mine");
    const host = await startHost({ port: 0, env: sandbox.env, dataFolder: join(folder, "alias/data") });
    onTestFinished(() => host.close().then(() => sandbox.remove()));
    const wire = await Wire.initialized(host);
    await wire.result("createSession", {
      channel: "ahp-session:/a",
      provider: "demo",
      workingDirectories: [uriOf(folder)],
    });
    await wire.result("resourceRequest", { uri: "file:///", read: true, write: true });
    const expectRefused = async (method: string, params: object) => {
      const { error } = await wire.call(method, params);
      expect(error, `${method} ${JSON.stringify(params)}`).toEqual({ code: -32009, message: expect.any(String) });
    };
    return { wire, folder, expectRefused };
  }

  test("is refused to every request, by any name", async () => {
    const { folder, expectRefused } = await exposed();
    symlinkSync("parent/data", join(folder, "shortcut"));
    for (const data of ["parent/data", "alias/data", "shortcut"].map((name) => join(folder, name))) {
      await expectRefused("resourceRequest", { uri: uriOf(data) });
      for (const [method, params] of requestsOn(data, "token", folder)) await expectRefused(method, params);
    }
    await expectRefused("resourceRead", { uri: "file:///proc/self/environ" });
  });

  test("cannot be copied, moved, replaced or deleted along with a parent", async () => {
    const { folder, expectRefused } = await exposed();
    for (const uri of [uriOf(folder, "parent"), uriOf(folder, "alias")]) {
      await expectRefused("resourceDelete", { uri, recursive: true });
      for (const method of ["resourceCopy", "resourceMove"]) {
        await expectRefused(method, { source: uri, destination: uriOf(folder, "elsewhere") });
        await expectRefused(method, { source: uriOf(folder, "mine"), destination: uri });
      }
    }
    expect(existsSync(join(folder, "alias/data/token"))).toBe(true);
  });

  test("is not reached through a hard link", async () => {
    const { folder, expectRefused } = await exposed();
    mkdirSync(join(folder, "tree"));
    linkSync(join(folder, "parent/data/token"), join(folder, "tree/twin"));
    await expectRefused("resourceRead", { uri: uriOf(folder, "tree/twin") });
    await expectRefused("resourceWrite", { uri: uriOf(folder, "tree/twin"), mode: "append", ...TEXT });
    await expectRefused("resourceCopy", { source: uriOf(folder, "tree"), destination: uriOf(folder, "copy") });
  });

  test("does not show in a watch on a parent", async () => {
    const { wire, folder } = await exposed();
    const { channel } = await wire.result("createResourceWatch", { uri: uriOf(folder), recursive: true });
    await wire.state(channel);
    writeFile(join(folder, "parent/data/new"), "");
    writeFile(join(folder, "parent/last"), "");
    await wire.action(({ changes }) => changes?.items.some(({ uri }) => uri.endsWith("/last")));
    expect(JSON.stringify(wire.actionsOn(channel))).not.toContain("/data");
  });
});
