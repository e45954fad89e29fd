import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ensureToken, readToken } from "../../../src/config/token.ts";
import { tempFolder } from "../temp-folder.ts";

const modeOf = (path: string) => statSync(path).mode & 0o777;

test("the first start makes a private token, which later starts and clients find", () => {
  const folder = join(tempFolder(), "data");
  expect(readToken(folder, {})).toBeUndefined();

  const token = ensureToken(folder, {});

  expect(token).toMatch(/^[0-9a-f]{64}$/);
  expect([ensureToken(folder, {}), readToken(folder, { HOSTLER_TOKEN: "" })]).toEqual([token, token]);
  expect([modeOf(folder), modeOf(join(folder, "token"))]).toEqual([0o700, 0o600]);
});

test("HOSTLER_TOKEN is used and never written down", () => {
  const folder = tempFolder();

  expect(ensureToken(folder, { HOSTLER_TOKEN: "mine\n" })).toBe("mine");
  expect(readdirSync(folder)).toEqual([]);
});

test("a token file saved by an editor is read", () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "token"), "\uFEFFmine\r\n");

  expect(readToken(folder, {})).toBe("mine");
});

test("an empty token file is replaced by a private one", () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "token"), "\n", { mode: 0o644 });

  expect(ensureToken(folder, {})).toHaveLength(64);
  expect(modeOf(join(folder, "token"))).toBe(0o600);
});

test("a token that no header can carry is refused", () => {
  expect(() => readToken(tempFolder(), { HOSTLER_TOKEN: "two\nlines" })).toThrow(/HOSTLER_TOKEN cannot travel/);
});
