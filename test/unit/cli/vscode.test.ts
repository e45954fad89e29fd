import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { settingsLocations } from "../../../src/cli/vscode/locations.ts";
import { EditorSettings, settingsFor } from "../../../src/cli/vscode/settings.ts";

const ENTRY = { name: "Hostler", address: "ws://127.0.0.1:7717", connectionToken: "secret" };
const EDITOR_HOSTS = "chat.workspaceRemoteAgentHosts";
const AGENTS_HOSTS = "chat.remoteAgentHosts";
const NOT_SYNCED = "settingsSync.ignoredSettings";
const OTHER = { name: "Lab", address: "lab:3000" };

function added(text: string, entry = ENTRY): string {
  const settings = new EditorSettings("settings.json", text);
  settings.addHost(entry);
  return settings.text;
}

function removed(text: string): string {
  const settings = new EditorSettings("settings.json", text);
  settings.removeHost(ENTRY);
  return settings.text;
}

function valuesIn(text: string) {
  const errors = [];
  const values = parse(text.replace(/^\ufeff/, ""), errors, { allowTrailingComma: true });
  expect(errors).toEqual([]);
  return values;
}

function isSubsequence(part: string, whole: string): boolean {
  let found = 0;
  for (const character of whole) if (character === part[found]) found++;
  return found === part.length;
}

describe("adding the host", () => {
  test("follows the file's indentation and line ends, and leaves a comment beside its setting", () => {
    const entry = '{ "name": "Hostler", "address": "ws://127.0.0.1:7717", "connectionToken": "secret" }';

    expect(added('{\r\n\t"editor.tabSize": 2 // as at work\r\n}').split("\r\n")).toEqual([
      "{",
      '\t"editor.tabSize": 2, // as at work',
      `\t"${EDITOR_HOSTS}": [`,
      `\t\t${entry}`,
      "\t],",
      `\t"${AGENTS_HOSTS}": [`,
      `\t\t${entry}`,
      "\t],",
      `\t"${NOT_SYNCED}": [`,
      `\t\t"${EDITOR_HOSTS}",`,
      `\t\t"${AGENTS_HOSTS}"`,
      "\t]",
      "}",
    ]);
  });

  test.each(["", "\n", "{}", "{ }", "\ufeff", "// none yet", "/* none */\r\n", "{ /* none */ }", "{ // none\n}"])(
    "fills %j",
    (text) => {
      expect(valuesIn(added(text))).toEqual(settingsFor(ENTRY));
      expect(valuesIn(removed(added(text)))).toEqual({});
    },
  );

  test("a host that has moved, or been renamed, keeps its one entry", () => {
    const moved = { ...ENTRY, address: "ws://127.0.0.1:9", connectionToken: 'new"$&' };
    const renamed = added("{}").replaceAll("Hostler", "Mine");

    expect(valuesIn(added(added("{}"), moved))).toEqual(settingsFor(moved));
    expect(added(renamed, { ...ENTRY, connectionToken: "new" })).toBe(renamed.replaceAll("secret", "new"));
  });

  test("of two equal keys, it edits the one that VS Code reads", () => {
    expect(valuesIn(added(`{ "${EDITOR_HOSTS}": [], "${EDITOR_HOSTS}": [] }`))).toEqual(settingsFor(ENTRY));
  });

  test.each([
    ['{\n  "a": 1\n  "b": 2\n}', /^settings.json:3: .*comma is missing/],
    ['\ufeff{\r\n  "a": “b”\r\n}', /^settings.json:2: .*straight double quotes/],
    ['{\n  "a": 1\n', /^settings.json:3: .*"}" is missing/],
    ["\n[]", /^settings.json:2: .*must be an object/],
    [`{\n\n  "${EDITOR_HOSTS}": {}\n}`, /^settings.json:3: .*must be a list/],
  ])("refuses %j, naming the line", (text, message) => {
    expect(() => added(text)).toThrow(message);
  });
});

describe("in any layout", () => {
  const gap = fc.constantFrom("", " ", "\n", "\n\t", "\n\n    ", " \n  ", " // a, } ]\n  ", " /* b, */ ", "\n/*\n*/\n");
  const container = (open: string, members: fc.Arbitrary<string[]>, close: string) =>
    fc.tuple(members, fc.infiniteStream(gap), fc.boolean()).map(([items, gaps, hasTrailingComma]) => {
      const spaced = items.map((item) => gaps.next().value + item + gaps.next().value);
      const tail = hasTrailingComma && items.length > 0 ? "," : "";
      return open + spaced.join(",") + tail + gaps.next().value + close;
    });
  const list = (key: string, item: unknown) =>
    container("[", fc.constant([JSON.stringify(item)]), "]").map((text) => `"${key}": ${text}`);
  const members = fc
    .tuple(list(EDITOR_HOSTS, OTHER), list(NOT_SYNCED, "window.zoomLevel"))
    .chain((lists) =>
      fc.shuffledSubarray([...lists, '"url": "http://a/*b*/"', '"[go]": { "a": [1,] }'], { minLength: 1 }),
    );
  const file = fc
    .tuple(fc.constantFrom("", "\ufeff"), gap, container("{", members, "}"), gap, fc.constantFrom("\n", "\r\n"))
    .map(([mark, before, body, after, lineEnd]) => (mark + before + body + after).replaceAll("\n", lineEnd));
  const holds = (check: (text: string) => void) => fc.assert(fc.property(file, check), { seed: 5, numRuns: 300 });

  test("adding only inserts, and a second time does nothing", () =>
    holds((text) => {
      const before = valuesIn(text);
      const after = added(text);

      expect(valuesIn(after)).toEqual({
        ...before,
        [EDITOR_HOSTS]: [...(before[EDITOR_HOSTS] ?? []), ENTRY],
        [AGENTS_HOSTS]: [ENTRY],
        [NOT_SYNCED]: [...(before[NOT_SYNCED] ?? []), EDITOR_HOSTS, AGENTS_HOSTS],
      });
      expect(isSubsequence(text, after)).toBe(true);
      expect(added(after)).toBe(after);
    }));

  test("removing restores every character, except that other hosts' tokens stay out of Settings Sync", () =>
    holds((text) => {
      const before = valuesIn(text);
      const after = removed(added(text));

      if (!before[EDITOR_HOSTS]) expect(after).toBe(text);
      else expect(valuesIn(after)).toEqual({ ...before, [NOT_SYNCED]: [...(before[NOT_SYNCED] ?? []), EDITOR_HOSTS] });
      expect(removed(text)).toBe(text);
    }));
});

test.each([
  ["linux", "/h", {}, "/h/.config/Code - Insiders/User/settings.json"],
  ["linux", "/h", { XDG_CONFIG_HOME: "/c" }, "/c/VSCodium/User/settings.json"],
  ["linux", "/h", { XDG_DATA_HOME: "/d" }, "/d/code-server/User/settings.json"],
  ["darwin", "/h", {}, "/h/Library/Application Support/Code/User/settings.json"],
  ["darwin", "/h", {}, "/h/.local/share/code-server/User/settings.json"],
  ["win32", "C:\\h", { APPDATA: "D:\\r" }, "D:\\r\\Code\\User\\settings.json"],
  ["win32", "C:\\h", {}, "C:\\h\\AppData\\Local\\code-server\\Data\\User\\settings.json"],
])("on %s, with home %s and %j, it looks at %s", (platform, home, env, file) => {
  expect(settingsLocations(platform, home, env)).toContain(file);
});
