import { expect, test } from "vitest";
import { snippetPieces } from "../../src/client/index.ts";
import { anchorAt, findAnchor, hasChanged } from "../../web/src/changes/comments/anchors.ts";
import { plainSnippet } from "../../web/src/history/plain-snippet.ts";

const linesOf = (text: string) => text.split(",").map((content) => ({ content }));

test.each([
  ["stays", "a,b,c", 1, "a,b,c", 1, false],
  ["moves down, indented", "a,b,c", 1, "x,y,a,  b,c", 3, false],
  ["keeps to its own brace", "a,},b,},c", 3, "x,y,a,},b,},c", 5, false],
  ["is under the line's replacement", "a,b,c", 1, "x,a,B,c", 2, true],
  ["on a blank line follows its neighbours", "a,,b,,c", 3, "x,y,a,,b,,c", 5, false],
  ["has no place once all around it is gone", "a,b,", 1, "x,y,", undefined, true],
])("a comment %s", (_, before, wasAt, after, place, isChanged) => {
  const anchor = anchorAt(linesOf(before), wasAt);

  expect(findAnchor(linesOf(after), anchor, wasAt)).toBe(place);
  expect(hasChanged(linesOf(after), place, anchor)).toBe(isChanged);
});

test.each([
  ["## The **retry** in `connect()`", "The «retry» in connect()"],
  ["…see [the retry guide](http://a.example/b) ```ts let a ``` now", "…see the «retry» guide let a now"],
  ["[a guide](http://a.example/retry)", "[a guide](http://a.example/«retry»)"],
  ["- retry_count * 2, `**/*.ts` and <b>", "- «retry»_count * 2, **/*.ts and <b>"],
])("the snippet %s loses its marks", (text, shown) => {
  const start = text.indexOf("retry");
  const pieces = snippetPieces(plainSnippet({ field: "reply", text, matches: [{ start, end: start + 5 }] }));

  expect(pieces.map(({ text, isMatch }) => (isMatch ? `«${text}»` : text)).join("")).toBe(shown);
});
