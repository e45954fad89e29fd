import type { Snippet } from "hostler/client";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** A snippet is one line, on which headings, fences and a table's rule would be read as text. */
const BLOCK_MARKS = /(?<=^|[ …])(?:#{2,6}|`{3,}\w*|\|(?: ?:?-{3,}:? ?\|)+)(?: |$)|^# /g;
/** Makes the line a paragraph, whatever it starts with. */
const LEAD = "a ";
/** Holds a mark's place, so that the matches keep theirs. The host leaves no control character in a snippet. */
const BLANK = "\0";

/** A snippet of Markdown, without the marks. A link whose address matches stays whole. */
export function plainSnippet({ field, text, matches }: Snippet): Snippet {
  let plain = text.replaceAll(BLOCK_MARKS, (mark) => BLANK.repeat(mark.length));
  const holdsMatch = ([start, end]: Span) => matches.some((match) => match.start < end && match.end > start);
  const pairs = marksIn(fromMarkdown(LEAD + plain)).filter((pair) => !pair.some(holdsMatch));
  for (const [start, end] of pairs.flat().filter(([from, to]) => from < to)) {
    plain = plain.slice(0, start) + BLANK.repeat(end - start) + plain.slice(end);
  }
  const upTo = (place?: number) => plain.slice(0, place).replaceAll(BLANK, "");
  return {
    field,
    text: upTo(),
    matches: matches.map(({ start, end }) => ({ start: upTo(start).length, end: upTo(end).length })),
  };
}

type Span = [start: number, end: number];

const spanOf = ({ position }: Nodes): Span => [
  (position?.start.offset ?? 0) - LEAD.length,
  (position?.end.offset ?? 0) - LEAD.length,
];

/** For each node, what lies before its content and after it. */
function marksIn(node: Nodes): Span[][] {
  const [start, end] = spanOf(node);
  const around = (from: number, to: number): Span[] => [
    [start, from],
    [to, end],
  ];
  if (node.type === "inlineCode") {
    const width = (end - start - node.value.length) / 2;
    return [around(start + width, end - width)];
  }
  const children: Nodes[] = "children" in node ? node.children : [];
  const [first, last] = [children[0], children.at(-1)];
  return first && last ? [around(spanOf(first)[0], spanOf(last)[1]), ...children.flatMap(marksIn)] : [];
}
