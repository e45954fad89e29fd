import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { splitBlocks } from "../../web/src/markdown/blocks.ts";

const PIECES = [
  "A paragraph\nof two lines.",
  "# A heading",
  "- one\n- two",
  "1. first\n\n   more of it\n\n2. second",
  "- ```js\n  code\n\n  in an item\n  ```",
  "1. step\n   ```sh\n   run\n\n   it\n   ```",
  "```ts\nconst a = 1;\n\n# no heading\n```",
  "Just before:\n~~~\ntildes\n```\n~~~",
  "````md\n```\ninner\n```\n````",
  "```not a fence``` but code",
  "> quoted\n>\n> twice",
  "| a | b |\n| - | - |\n| 1 | 2 |",
  "---",
  "See [the site][site].",
  "[site]: http://127.0.0.1/",
];

const html = (text: string) =>
  renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, text)).replaceAll(/>\n</g, "><");

const htmlByBlocks = (text: string) =>
  splitBlocks(text)
    .map((block) => html(block.kind === "code" ? `~~~~~${block.language}\n${block.text}\n~~~~~` : block.text))
    .join("");

test("blocks that are parsed apart give what the whole text gives", () => {
  const documents = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join("\n\n"));
  const lineEnds = fc.constantFrom("\n", "\r\n");
  fc.assert(
    fc.property(documents, lineEnds, (text, lineEnd) => {
      expect(htmlByBlocks(text.replaceAll("\n", lineEnd))).toBe(html(text));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("as text streams in, only its last two blocks change", () => {
  const text = PIECES.slice(0, -1).join("\n\n");
  const final = splitBlocks(text);
  for (let length = 0; length < text.length; length++) {
    const settled = splitBlocks(text.slice(0, length)).slice(0, -2);
    expect(settled).toEqual(final.slice(0, settled.length));
  }
});

test("a long list is cut between its items, and a footnote is not lost", () => {
  const list = Array.from({ length: 500 }, (_, index) => `${index + 1}. an item\n   of two lines`).join("\n");
  const texts = splitBlocks(list).map(({ text }) => text);

  expect(texts.join("\n")).toBe(list);
  expect(texts.filter((text) => text.length > 2100 || !/^\d/.test(text))).toEqual([]);
  expect(htmlByBlocks("A claim[^1]\n\n[^1]: Its source")).toContain("Its source");
});
