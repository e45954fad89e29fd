import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAnswer } from "../../../src/cli/answers.ts";
import { dollars, seconds, tokenCount, wholeNumber } from "../../../src/cli/arguments.ts";
import { commandLine } from "../../../src/cli/format.ts";
import { decodePrompt } from "../../../src/cli/input.ts";
import { drawTree } from "../../../src/cli/task-tree.ts";
import { harmless, oneLine } from "../../../src/client/harmless.ts";
import { formatCost } from "../../../src/client/index.ts";
import { shortId } from "../../../src/protocol/identity.ts";

const RUNS = { seed: 1, numRuns: 300 };

describe("text from an agent", () => {
  const hostile = fc.string({ unit: fc.constantFrom(..."a \n\t\r\b\0\x07\x1b\x7f\x9b\x9d\u202e\u2066[2Jé😀") });

  test("cannot drive the terminal, however it is cut into pieces", () => {
    const property = fc.property(hostile, hostile, (first, second) => {
      expect(harmless(first) + harmless(second)).toBe(harmless(first + second));
      expect(harmless(first).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e\u2066]/u);
      expect(oneLine(first)).not.toMatch(/\p{Cc}/u);
    });
    fc.assert(property, RUNS);
  });

  test("keeps all that a person should see", () => {
    expect(harmless("rm -rf x\r\n\x1b[1Als\té😀")).toBe("rm -rf x\n␛[1Als\té😀");
  });

  test("stays one word in a command that is offered for pasting", () => {
    const words = ["a b", "$(echo x)", "it's", "`x`;&|>", '"', "*", "~", "#", ""];
    const script = `hostler() { printf '%s\\n' "$@"; }; ${commandLine({ data: "my data" }, ...words)}`;
    expect(execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\n")).toEqual([
      ...words,
      "--data",
      "my data",
      "",
    ]);
  });
});

test("an offered command names the host but not its token", () => {
  expect(commandLine({ url: "ws://box:1/?tkn=secret" }, "ls")).toBe("hostler ls --url ws://box:1");
});

test("only a UUID is shortened", () => {
  expect(shortId("ahp-chat:/0a1b2c3d-0000-4000-8000-000000000000")).toBe("0a1b2c3d");
  expect(shortId("ahp-session:/nightly-build")).toBe("ahp-session:/nightly-build");
});

test.each([
  [{ costUsd: 0, costUnknown: true }, "unknown"],
  [{ costUsd: 1.5, costUnknown: true }, "$1.50 + unknown"],
  [{ costUsd: 0.0012, costUnknown: false }, "$0.0012"],
])("the cost %j reads %s", (spending, expected) => {
  expect(formatCost(spending)).toBe(expected);
});

describe("option values", () => {
  test.each([
    [seconds, "90", 90],
    [seconds, "1h30m", 5400],
    [seconds, "0.5s", 0.5],
    [tokenCount, "1.5M", 1_500_000],
    [tokenCount, "200k", 200_000],
    [dollars, "$2.50", 2.5],
    [dollars, ".5", 0.5],
  ])("%o reads %s", (parse, text, expected) => {
    expect(parse(text)).toBe(expected);
  });

  test.each(["", " ", "0", "-1", "1e3", "0x10", "Infinity", "1h30", "5 m", "1,000", "9".repeat(400)])(
    "%j is no amount",
    (text) => {
      for (const parse of [seconds, tokenCount, dollars, wholeNumber(1)]) expect(() => parse(text)).toThrow(/^Give /);
    },
  );
});

describe("a piped prompt", () => {
  test.each(["utf8", "utf16le"])("in %s loses its byte order mark and carriage returns", (encoding) => {
    expect(decodePrompt(Buffer.from("\ufeff  é\r\nb\rc\r\n", encoding))).toBe("  é\nb\nc");
  });

  test("must be text", () => {
    expect(() => decodePrompt(Buffer.from([0x7f, 0x45, 0, 1]))).toThrow(/not text/);
  });
});

describe("answers", () => {
  const select = (kind, labels, fields = {}) => ({
    kind,
    options: labels.map((label, index) => ({ id: `id${index}`, label })),
    ...fields,
  });
  const open = { allowFreeformInput: true };

  test.each([
    [{ kind: "text" }, " soon ", { kind: "text", value: "soon" }],
    [{ kind: "integer" }, "-3", { kind: "number", value: -3 }],
    [{ kind: "boolean" }, "No", { kind: "boolean", value: false }],
    [select("single-select", ["Red", "Blue"]), "2", { kind: "selected", value: "id1" }],
    [select("single-select", ["Red", "Blue"]), "red", { kind: "selected", value: "id0" }],
    [select("single-select", ["2", "4"]), "2", { kind: "selected", value: "id0" }],
    [select("single-select", ["Red"], open), "green", { kind: "text", value: "green" }],
    [select("multi-select", ["a, b", "c"]), "a, b", { kind: "selected-many", value: ["id0"] }],
    [select("multi-select", ["a", "b"], open), "2, b, z", { value: ["id1"], freeformValues: ["z"] }],
  ])("to %j, %j is an answer", (question, typed, value) => {
    expect(parseAnswer(question, typed)).toMatchObject({ state: "submitted", value });
  });

  test.each([
    [{ kind: "integer" }, "1.5", /not a whole number/],
    [{ kind: "boolean" }, "maybe", /yes or no/],
    [{ kind: "text", required: true, message: "Name?" }, "", /"Name\?" needs an answer/],
    [select("single-select", ["Red", "Blue"]), "3", /Choose from: Red, Blue/],
  ])("to %j, %j is refused", (question, typed, expected) => {
    expect(() => parseAnswer(question, typed)).toThrow(expected);
  });

  test("an optional question may be skipped", () => {
    expect(parseAnswer({ kind: "text" }, "")).toEqual({ state: "skipped" });
  });
});

test("a tree puts each chat under its parent, and an orphan at the top", () => {
  const spending = { tokens: 0, costUsd: 0, costUnknown: false };
  const parents = { a: undefined, b: "a", c: "a", d: "b", e: "gone" };
  const chats = Object.entries(parents).map(([chat, parent]) => {
    return { chat, parent, session: "s", agent: "demo", title: "", phase: "running", spending };
  });
  const lines = drawTree({ state: "active", chats, spending, used: { messages: 0 }, limits: { messages: 9 } });
  expect(lines.slice(1, -1).map(({ text }) => text.split(/ +s +demo/)[0])).toEqual([
    "a",
    "├─ b",
    "│  └─ d",
    "└─ c",
    "e",
  ]);
});
