import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadSettings } from "../../../src/config/load-settings.ts";
import { parseSettings } from "../../../src/config/parse-settings.ts";
import { tempFolder } from "../temp-folder.ts";

function load(content: string | Buffer) {
  const folder = tempFolder();
  writeFileSync(join(folder, "config.jsonc"), content);
  return loadSettings(folder);
}

const transport = (fields: string) => `{"agents": {"codex": {"transports": {"local": {\n${fields}}}}}}`;

test("no file, an empty file and a file of comments all mean the defaults", async () => {
  expect(await loadSettings(tempFolder())).toEqual({});
  expect(await load("")).toEqual({});
  expect(await load("// nothing yet\n")).toEqual({});
});

test("a byte order mark, CRLF, comments and trailing commas are fine", async () => {
  const content = '\uFEFF{\r\n // mine\r\n "agents": {"z": {"args": ["a",],}, /* two */ "claude": {}},\r\n}\r\n';

  const settings = await load(content);

  expect(settings).toEqual({ agents: { z: { args: ["a"] }, claude: {} } });
  expect(Object.keys(settings.agents)).toEqual(["z", "claude"]);
});

test("a leading ~ in a command is the home folder, but an agent's arguments may be meant for another machine", async () => {
  const content = {
    agents: { a: { command: "~/a", args: ["devbox", "~/b"] } },
    notifications: { n: { command: ["~/n"] } },
  };

  expect(await load(JSON.stringify(content))).toEqual({
    agents: { a: { command: `${homedir()}/a`, args: ["devbox", "~/b"] } },
    notifications: { n: { command: [`${homedir()}/n`] } },
  });
});

test.each([
  ['{"agents": {"x": {"command": ["y"]}}}', '"agents.x.command" must be text'],
  [transport('"baseUrl": "http://a", "models": ["m"], "apiKeyEnv": "sk-1"'), /^(?!.*sk-1).*not its value/],
  ['{\r\n\r\n"defaultagent": "x"}', '3: "defaultagent" is not a setting. Did you mean "defaultAgent"?'],
  ['{"agents": {"x": {\n"comand": "y"}}}', '2: "agents.x.comand" is not a setting. Did you mean "command"?'],
  ['{"colour": 1}', '1: "colour" is not a setting. The settings here are $schema, defaultAgent,'],
  [transport('"BASE_URL": "http://a", "models": ["m"]'), 'is not a setting. Did you mean "baseUrl"?'],
  [transport('"baseUrl": "http://a"'), '1: "agents.codex.transports.local.models" is missing.'],
  [transport('"baseUrl": "localhost:1", "models": ["m"]'), "must be a URL that starts with http://"],
  [transport('"baseUrl": "http://a", "models": []'), '2: "agents.codex.transports.local.models" must not be empty.'],
  [transport('"baseUrl": "http://a", "models": [{"id": "m"}]'), 'local.models.0.name" is missing.'],
  [transport('"baseUrl": "http://a", "models": [{"id": "m", "nmae": "M"}]'), 'Did you mean "name"?'],
  [transport('"baseUrl": "http://a", "models": [7]'), 'local.models.0" must be text in double quotes.'],
  [transport('"baseUrl": "http://a", "models": ["m"], "api": "x"'), "must be one of completions, responses,"],
  ['{"limits": {"depth": 1,\n"depth": 2}}', '2: "limits.depth" is set twice.'],
  ['{"limits": {\n"depth": "3"}}', '2: "limits.depth" must be a number, with no quotes.'],
  ['{"limits": {"depth": 1.5}}', '"limits.depth" must be a whole number.'],
  ['{"limits": {"running": 0}}', '"limits.running" must be more than 0.'],
  ['{"agents": {\n"my agent": {}}}', '2: "agents.my agent" is not a usable name.'],
  ["[]", "1: The file's content must be an object"],
  ['{"limits": {}\n"agents": {}}', '2: Unexpected `"agents"`. A comma is missing before it.'],
  ['{\n"agents": {}', '2: Unexpected end of file. A closing "}" is missing.'],
  ["{\n“agents”: {}}", "2: Unexpected `“agents”`. Put keys and text in straight double quotes"],
  ['{"defaultAgent": "C:\\Programs"}', "Write each backslash twice."],
  ['{"a\\n\\u001b[2J": 1}', '"a\\u000a\\u001b[2J" is not a setting.'],
  [Buffer.from("\uFEFF{}", "utf16le"), "Save the file as UTF-8."],
  [Buffer.from('{"defaultAgent": "café"}', "latin1"), "Save the file as UTF-8."],
])("the mistake in %j is named", async (content, expected) => {
  await expect(load(content)).rejects.toThrow(expected);
});

test("a file that cannot be read is named", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, "config.jsonc"));

  await expect(loadSettings(folder)).rejects.toThrow(/config\.jsonc cannot be read/);
});

test("any edit gives settings, or one line that starts with the file and the line", () => {
  const valid = transport('"baseUrl": "http://a",\n"models": ["m", {"id": "n", "name": "N"}]');
  const position = fc.nat(valid.length);
  const insertion = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.json({ maxDepth: 1 }));
  const edited = fc
    .tuple(position, fc.nat(12), insertion)
    .map(([at, cut, text]) => valid.slice(0, at) + text + valid.slice(at + cut));
  const verdictOn = (text: string) => {
    try {
      return typeof parseSettings(text, "config.jsonc");
    } catch (error) {
      return error.message;
    }
  };

  fc.assert(
    fc.property(fc.oneof(edited, fc.json()), (text) => {
      expect(verdictOn(text)).toMatch(/^(object|config\.jsonc:\d+: \P{Cc}+)$/u);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
