import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { AgentError } from "../../src/agents/agent.ts";
import { errorDescriber } from "../../src/app/log-errors.ts";
import { createLog } from "../../src/app/log.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { tempFolder } from "./temp-folder.ts";

function thrownBy(work: () => unknown): unknown {
  try {
    return work();
  } catch (error) {
    return error;
  }
}

test("the log is rotated into three older files, all private, with no line cut or lost", () => {
  const folder = tempFolder();
  const log = createLog(folder, {});
  for (let line = 0; line < 22; line++) log.info({ line, padding: "x".repeat(MEGABYTE) }, "a long line");

  const names = ["hostler.log.3", "hostler.log.2", "hostler.log.1", "hostler.log"];
  const lines = names.flatMap((name) => readFileSync(join(folder, name), "utf8").trimEnd().split("\n"));
  expect(readdirSync(folder).sort()).toEqual(names.toSorted());
  expect(lines.map((text) => JSON.parse(text).line)).toEqual(Array.from({ length: 17 }, (_, index) => index + 5));
  for (const name of names) expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
});

test.each([
  ["an agent's failure", new AgentError("failed", "It said: hush-hush\n    at hush-hush")],
  ["a runtime's refusal", Object.assign(new Error("Bad prompt: hush-hush"), { code: -32602 })],
  ["a line that is not JSON", thrownBy(() => JSON.parse("hush-hush"))],
  ["a value that Node quotes", thrownBy(() => readFileSync("hush-hush\0"))],
  ["a property", Object.assign(new Error("It failed"), { spawnargs: ["hush-hush"] })],
  ["a cause", new Error("It failed", { cause: new AgentError("failed", "hush-hush") })],
  ["a thrown string", "hush-hush"],
  ["a header", new Error("Refused: Authorization: Bearer hush-hush")],
  ["a URL", new Error("Cannot reach https://me:hush-hush@example.com/?tkn=hush-hush")],
])("%s leaves its words out of the log", (_, error) => {
  expect(JSON.stringify(errorDescriber({})(error))).not.toContain("hush");
});

test("a system error keeps its code, its message and its stack", () => {
  expect(errorDescriber({})(thrownBy(() => readFileSync("/no/such/file")))).toMatchObject({
    code: "ENOENT",
    message: expect.stringContaining("/no/such/file"),
    stack: expect.arrayContaining([expect.stringContaining("log.test.ts")]),
  });
});

test("no key from the environment and no token of the host's survives in a message", () => {
  const key = fc.stringMatching(/^sk-[\w+/=.-]{8,40}$/);
  const token = fc.stringMatching(/^[0-9a-f]{64}$/);
  const property = fc.property(key, token, fc.nat(600), (key, token, offset) => {
    const { message } = errorDescriber({ GATEWAY_KEY: key })(new Error(`${" ".repeat(offset)}${token} ${key}`));
    for (const secret of [key, token]) expect(message).not.toContain(secret.slice(0, 11));
  });
  fc.assert(property, { seed: 1, endOnFailure: true });
});
