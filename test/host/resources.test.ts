// What the resource requests do within a session's folder.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hostWithFiles, uriOf } from "../support/host/files.ts";
import { hostForTest, writeFile } from "../support/host/index.ts";
import { Wire } from "../support/host/wire.ts";

const textAt = (...steps: string[]) => readFileSync(join(...steps), "utf8");
const treeOf = (folder: string) => readdirSync(folder, { recursive: true }).sort();

describe("reading", () => {
  test("text comes back exactly, and other bytes as base64", async () => {
    const text = "\uFEFFcafé 🙂\r\nend";
    const { wire, folder, at } = await hostWithFiles({ "odd name #1%.md": text, empty: "" });
    const latin1 = Buffer.from("café", "latin1");
    writeFileSync(join(folder, "old.txt"), latin1);
    const read = (name: string, encoding?: string) => wire.result("resourceRead", { uri: at(name), encoding });

    expect(await read("odd name #1%.md")).toEqual({ data: text, encoding: "utf-8", contentType: "text/markdown" });
    expect((await read("odd name #1%.md", "base64")).data).toBe(Buffer.from(text).toString("base64"));
    expect(await read("old.txt", "utf-8")).toMatchObject({ data: latin1.toString("base64"), encoding: "base64" });
    expect((await read("empty")).data).toBe("");
  });

  test("what is missing, huge or no file is refused", async () => {
    const { wire, folder, at, codeOf } = await hostWithFiles({ "sub/a": "", huge: "" });
    truncateSync(join(folder, "huge"), 3 * 1024 ** 3);
    execFileSync("mkfifo", [join(folder, "pipe")]);
    symlinkSync("loop", join(folder, "loop"));
    const reason = async (name: string) => (await wire.call("resourceRead", { uri: at(name) })).error.message;

    expect(await reason("huge")).toMatch(/over 20 MiB/);
    expect(await reason("pipe")).toMatch(/pipe, socket or device/);
    expect(await reason("sub")).toMatch(/a folder/);
    for (const uri of [at("none"), at("sub/a/b"), at("loop"), "hostler-content:/none", "other:/a"]) {
      expect(await codeOf("resourceRead", { uri })).toBe(-32008);
    }
    expect(await codeOf("resourceRead", { uri: `${at("a")}%00` })).toBe(-32602);
    expect(await codeOf("resourceWrite", { uri: at("pipe"), data: "x", encoding: "utf-8" })).toBe(-32602);
    expect(await codeOf("resourceCopy", { source: at("pipe"), destination: at("copy") })).toBe(-32602);
  });

  test("a folder is listed, and a path resolved, with or without following its link", async () => {
    const { wire, folder, at, codeOf } = await hostWithFiles({ "sub/a.png": "12345", ".hidden": "" });
    symlinkSync("sub", join(folder, "link"));
    symlinkSync("none", join(folder, "broken"));

    expect((await wire.result("resourceList", { uri: at("") })).entries).toEqual([
      { name: ".hidden", type: "file" },
      { name: "broken", type: "file" },
      { name: "link", type: "directory" },
      { name: "sub", type: "directory" },
    ]);
    expect(await wire.result("resourceResolve", { uri: at("link/a.png") })).toEqual({
      uri: at("sub/a.png"),
      type: "file",
      size: 5,
      contentType: "image/png",
      mtime: expect.stringMatching(/^\d{4}-.*Z$/),
      ctime: expect.stringMatching(/^\d{4}-.*Z$/),
      etag: expect.any(String),
    });
    const link = await wire.result("resourceResolve", { uri: at("link"), followSymlinks: false });
    expect(link).toMatchObject({ uri: at("link"), type: "symlink" });
    expect(await codeOf("resourceResolve", { uri: at("broken") })).toBe(-32008);
    expect(await codeOf("resourceList", { uri: at("sub/a.png") })).toBe(-32008);
  });
});

describe("writing", () => {
  test.each([
    [{}, "é"],
    [{ position: 2 }, "abé"],
    [{ mode: "append" }, "abcdé"],
    [{ mode: "append", position: 1 }, "abcéd"],
    [{ mode: "insert" }, "éabcd"],
    [{ mode: "insert", position: 4 }, "abcdé"],
  ])("with %j gives %s, through a link, and keeps the file's mode", async (options, expected) => {
    const { wire, folder, at } = await hostWithFiles({ file: "abcd" });
    chmodSync(join(folder, "file"), 0o750);
    symlinkSync("file", join(folder, "link"));
    expect(await wire.result("resourceWrite", { uri: at("link"), data: "é", encoding: "utf-8", ...options })).toEqual(
      {},
    );
    expect(textAt(folder, "file")).toBe(expected);
    expect(statSync(join(folder, "file")).mode & 0o777).toBe(0o750);
    expect(treeOf(folder)).toEqual(["file", "link"]);
  });

  test("a refused write changes nothing", async () => {
    const { wire, folder, at, codeOf } = await hostWithFiles();
    const write = (params: object) =>
      codeOf("resourceWrite", { uri: at("a"), data: "x", encoding: "utf-8", ...params });
    expect(await write({ ifMatch: "any" })).toBe(-32011);
    expect(await write({ data: "/wA=", encoding: "base64", createOnly: true })).toBeUndefined();
    expect(readFileSync(join(folder, "a"))).toEqual(Buffer.from([255, 0]));
    const { etag } = await wire.result("resourceResolve", { uri: at("a") });
    expect(await write({ data: "ok", ifMatch: etag })).toBeUndefined();

    expect(await write({ ifMatch: etag })).toBe(-32011);
    expect(await write({ createOnly: true })).toBe(-32010);
    expect(await write({ position: 3 })).toBe(-32602);
    expect(await write({ data: "not base64!", encoding: "base64" })).toBe(-32602);
    expect(await write({ data: "\uD83D" })).toBe(-32602);
    expect(await write({ uri: at("none/a") })).toBe(-32008);
    expect([treeOf(folder), textAt(folder, "a")]).toEqual([["a"], "ok"]);
  });

  test("a write that fails half way leaves the file as it was", async () => {
    const host = await hostForTest();
    const wire = await Wire.initialized(host);
    const folder = host.sandbox.folder();
    writeFile(join(folder, "file"), "old");
    await wire.result("resourceRequest", { uri: uriOf(folder), write: true });
    execFileSync("prlimit", [`--pid=${host.process.child.pid}`, "--fsize=4000000"]);

    const data = "x".repeat(5_000_000);
    for (const params of [{}, { mode: "append" }, { mode: "insert" }, { uri: uriOf(folder, "new") }]) {
      const { error } = await wire.call("resourceWrite", {
        uri: uriOf(folder, "file"),
        data,
        encoding: "utf-8",
        ...params,
      });
      expect(error.message).toMatch(/Cannot write .*file too large/);
      expect([treeOf(folder), textAt(folder, "file").slice(0, 10)]).toEqual([["file"], "old"]);
    }
  });

  test("writes from several clients at once all land, and only one wins an etag", async () => {
    const { rig, wire, folder, at } = await hostWithFiles({ file: "]" });
    const clients = await Promise.all(Array.from({ length: 8 }, () => rig.connect()));
    const writeAll = (params: object) =>
      Promise.all(
        clients.map((each, index) =>
          each.call("resourceWrite", { uri: at("file"), data: `${index}`, encoding: "utf-8", ...params }),
        ),
      );

    await writeAll({ mode: "append", position: 1 });
    expect(textAt(folder, "file").split("").sort().join("")).toBe("01234567]");
    const { etag } = await wire.result("resourceResolve", { uri: at("file") });
    expect((await writeAll({ ifMatch: etag })).filter(({ error }) => !error)).toHaveLength(1);
  });
});

describe.each(["resourceCopy", "resourceMove"])("%s", (method) => {
  test("takes a tree with its links as links, and replaces what is there", async () => {
    const { wire, folder, at } = await hostWithFiles({ "from/sub/run": "new", "to/stale": "old" });
    chmodSync(join(folder, "from/sub/run"), 0o755);
    symlinkSync("sub/run", join(folder, "from/link"));
    expect(await wire.result(method, { source: at("from"), destination: at("to") })).toEqual({});

    expect(treeOf(join(folder, "to"))).toEqual(["link", "sub", "sub/run"]);
    expect(readlinkSync(join(folder, "to/link"))).toBe("sub/run");
    expect(statSync(join(folder, "to/sub/run")).mode & 0o777).toBe(0o755);
    expect(readdirSync(folder).sort()).toEqual(method === "resourceCopy" ? ["from", "to"] : ["to"]);
  });

  test("changes nothing when it is refused", async () => {
    const { folder, at, codeOf } = await hostWithFiles({ "dir/a": "a", b: "b" });
    const code = (source: string, destination: string, failIfExists?: boolean) =>
      codeOf(method, { source: at(source), destination: at(destination), failIfExists });
    expect(await code("dir/a", "b", true)).toBe(-32010);
    expect(await code("none", "b")).toBe(-32008);
    expect(await code("b", "none/b")).toBe(-32008);
    expect(await code("dir", "dir/inner")).toBe(-32602);
    expect(await code("dir/a", "dir")).toBe(-32602);
    expect(await code("b", "b")).toBe(-32602);
    expect([treeOf(folder), textAt(folder, "b")]).toEqual([["b", "dir", "dir/a"], "b"]);

    expect(await code("dir/a", "b")).toBeUndefined();
    expect(textAt(folder, "b")).toBe("a");
  });
});

test("a copy that fails half way leaves the destination as it was", async () => {
  const { folder, at, codeOf } = await hostWithFiles({ "from/a": "new", "to/a": "old" });
  execFileSync("mkfifo", [join(folder, "from/pipe")]);
  expect(await codeOf("resourceCopy", { source: at("from"), destination: at("to") })).toBe(-32602);
  expect([readdirSync(folder).sort(), textAt(folder, "to/a")]).toEqual([["from", "to"], "old"]);
});

test("folders are made with their parents, and deleted when empty or when asked", async () => {
  const { folder, at, codeOf } = await hostWithFiles({ file: "" });
  expect(await codeOf("resourceMkdir", { uri: at("a/b/c") })).toBeUndefined();
  expect(await codeOf("resourceMkdir", { uri: at("a/b/c") })).toBeUndefined();
  expect(await codeOf("resourceMkdir", { uri: at("file") })).toBe(-32010);
  expect(await codeOf("resourceMkdir", { uri: at("file/sub") })).toBe(-32010);

  expect(await codeOf("resourceDelete", { uri: at("a/b/c") })).toBeUndefined();
  expect(await codeOf("resourceDelete", { uri: at("a") })).toBe(-32011);
  expect(existsSync(join(folder, "a/b"))).toBe(true);
  expect(await codeOf("resourceDelete", { uri: at("a"), recursive: true })).toBeUndefined();
  expect(await codeOf("resourceDelete", { uri: at("file") })).toBeUndefined();
  expect(await codeOf("resourceDelete", { uri: at("file") })).toBe(-32008);
  expect(treeOf(folder)).toEqual([]);
});
