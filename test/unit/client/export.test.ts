import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { asJson } from "../../../src/client/export/json.ts";
import { asMarkdown } from "../../../src/client/export/markdown.ts";

const MARKS = ["`", "```", "~~~", "\n", "\r", "\r\n", "    ", "# ", "<script>", "![a](b)", "\x1b[2J", "\x9b", "\0"];
const hostile = fc
  .string({ unit: fc.constantFrom(...MARKS) })
  .chain((marks) => fc.constantFrom(`${marks}x`, `x${marks}`));
const seeded = { seed: 3, numRuns: 100 };
const CONTROL = /[^\P{Cc}\t\n]/u;

/** An export in which everything that a person or an agent can write is `text`. */
async function exportOf(render: typeof asJson, text: string): Promise<string> {
  const chats = [{ chat: "ahp-chat:/c", title: text, isDefaultChat: false }];
  const session = { session: "ahp-session:/s", title: text, agent: "a", project: text, folder: text, createdAt: "now" };
  const toolCall = {
    toolName: text,
    status: "completed",
    success: true,
    toolInput: text,
    content: [{ type: "text", text }],
  };
  const turn = {
    id: "t",
    state: "error",
    usage: { model: text },
    message: { text, attachments: [{ type: "resource", label: text, uri: text }] },
    responseParts: [
      { kind: "markdown", content: text },
      { kind: "toolCall", toolCall },
      { kind: "inputRequest", request: { questions: [{ id: "q", message: text }] } },
      { kind: "error", error: { message: text } },
    ],
  };
  let whole = "";
  for await (const piece of render([{ ...session, chats }], async function* () {
    yield turn;
  })) {
    whole += piece;
  }
  return whole;
}

/** A document's structure and prose, without what is in its code. */
const skeleton = ({ type, value, children }: any): unknown =>
  type === "text" ? value : [type, children?.map(skeleton)];

test("no text changes the structure of the Markdown, or puts a control character in it", async () => {
  const plain = skeleton(fromMarkdown(await exportOf(asMarkdown, "x")));
  const staysText = fc.asyncProperty(hostile, async (text) => {
    const markdown = await exportOf(asMarkdown, text);
    expect(skeleton(fromMarkdown(markdown))).toEqual(plain);
    expect(markdown).not.toMatch(CONTROL);
  });
  await fc.assert(staysText, { ...seeded, examples: [["``\r`\n# x"]] });
});

test("the JSON gives any text back exactly, and holds no control character", async () => {
  const survives = fc.asyncProperty(fc.oneof(hostile, fc.string({ unit: "binary" })), async (text) => {
    const json = await exportOf(asJson, text);
    expect(JSON.parse(json).sessions[0].chats[0].turns[0].message.text).toBe(text);
    expect(json).not.toMatch(CONTROL);
  });
  await fc.assert(survives, seeded);
});
