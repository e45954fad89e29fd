// The `completions` request.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Agent, LoadedItem } from "../../src/app/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { userTurn } from "../support/host/wire.ts";

const COMMANDS: LoadedItem[] = [
  { kind: "command", name: "preview", description: "Shows it." },
  { kind: "skill", name: "review", description: "Reads it.", argumentHint: "<file>" },
  { kind: "skill", name: "reveal", modelOnly: true },
  { kind: "mcpServer", name: "revenue", state: "ready" },
];

async function typist(agent: Partial<Agent> = { listCommands: async () => COMMANDS }) {
  const rig = await puppetHost(undefined, { agent, conversation: () => ({ listLoaded: async () => COMMANDS }) });
  const wire = await rig.connect();
  const folder = rig.sandbox.project({ "src/main.ts": "export const tide = 1;\n" });
  const open = () => rig.open(wire, { workingDirectories: [pathToFileURL(folder).href] });
  const { chat } = await open();
  const ask = (text: string, offset = text.length, channel = chat) =>
    wire.call("completions", { channel, kind: "userMessage", text, offset });
  const complete = async (...args: Parameters<typeof ask>) => (await ask(...args)).result.items;
  return { rig, wire, folder, chat, open, ask, complete };
}

describe("completions", () => {
  test("offer commands and skills after a slash at the start, the closest first", async () => {
    const { complete } = await typist();

    expect(await complete("/REVxx the rest", 4)).toMatchObject([
      {
        insertText: "/review ",
        rangeStart: 0,
        rangeEnd: 6,
        attachment: { type: "simple", _meta: { command: "review", isSkill: true, argumentHint: "<file>" } },
      },
      { insertText: "/preview ", attachment: { _meta: { description: "Shows it." } } },
    ]);
    expect(await complete("see /rev")).toEqual([]);
    expect(await complete("/review ")).toEqual([]);
  });

  test("ask the agent once for a project, and open no conversation", async () => {
    const asked: string[] = [];
    const { rig, wire, folder, open, complete } = await typist({
      listCommands: async (cwd) => (asked.push(cwd), COMMANDS),
      open: () => Promise.reject(new Error("Nothing was sent.")),
    });
    const other = await open();

    await Promise.all([complete("/"), complete("/r"), complete("/re", 3, other.chat)]);

    expect(asked).toEqual([folder]);
    expect(rig.turns).toEqual([]);
    expect((await wire.result("listSessions")).items).toEqual([]);
  });

  test("fall back on another session's report, for an agent that cannot say", async () => {
    const { rig, wire, chat, open, complete } = await typist({ listCommands: () => Promise.reject(new Error("No.")) });
    expect(await complete("/")).toEqual([]);

    await rig.exchange(wire, chat);
    await wire.action(({ type }) => type === "session/customizationsChanged");

    expect(await complete("/", 1, (await open()).chat)).toHaveLength(2);
  });

  test.for(["@", "#"])("offer files after %s, with ranges in UTF-16", async (trigger) => {
    const { folder, complete } = await typist();

    const [item] = await complete(`🦫\n${trigger}mai please`, 7);

    const uri = pathToFileURL(join(folder, "src/main.ts")).href;
    expect(item).toEqual({
      insertText: `${trigger}src/main.ts`,
      rangeStart: 3,
      rangeEnd: 7,
      attachment: { type: "resource", uri, label: "main.ts", displayKind: "document" },
    });
    expect(await complete(`someone${trigger}mai`)).toEqual([]);
  });

  test("give attachments that bring a file's text, and add nothing to a command", async () => {
    const { rig, wire, chat, complete } = await typist();
    const send = async (typed: string) => {
      const [{ insertText, attachment }] = await complete(typed);
      const action = userTurn(insertText);
      await wire.dispatch(chat, { ...action, message: { ...action.message, attachments: [attachment] } });
      const turn = await rig.nextTurn();
      turn.end();
      await wire.action(({ type, turnId }) => type === "chat/turnComplete" && turnId === action.turnId);
      return turn.prompt;
    };

    expect(await send("/rev")).toMatchObject({ text: "/review ", literal: false });
    expect((await send("@main")).text).toContain("export const tide");
  });

  test("refuse an offset outside the text, and a channel that is no chat", async () => {
    const { ask } = await typist();

    expect((await ask("@a", 3)).error.code).toBe(-32602);
    expect((await ask("@a", -1)).error.code).toBe(-32602);
    expect((await ask("@a", 2, "ahp-root://")).error.code).toBe(-32001);
  });

  test("replace only the word at the cursor, whatever the text", async () => {
    const { complete } = await typist();
    const pieces = fc.array(fc.constantFrom("/", "@", "#", "re", "m", " ", "\n", "🦫"), { maxLength: 6 });

    const property = fc.asyncProperty(pieces, pieces, async (left, right) => {
      const [text, offset] = [[...left, ...right].join(""), left.join("").length];
      for (const { insertText, rangeStart, rangeEnd } of await complete(text, offset)) {
        expect(rangeStart < offset && offset <= rangeEnd).toBe(true);
        expect(text.slice(rangeStart, rangeEnd)).toMatch(/^\S+$/);
        expect(text[rangeStart]).toBe(insertText[0]);
        expect((text[rangeStart - 1] ?? "") + (text[rangeEnd] ?? "")).toMatch(/^\s*$/);
      }
    });

    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
