// Adds or removes one member of an object or list in JSONC text, and leaves every other character where it was.
// jsonc-parser's own `modify` will not do: it reformats the neighbouring lines, and moves or drops their comments.
import { createScanner, type Node } from "jsonc-parser";

export const endOf = (node: Node): number => node.offset + node.length;

export const splice = (text: string, from: number, to: number, content = ""): string =>
  text.slice(0, from) + content + text.slice(to);

/** Follows the file's line ends, indentation and trailing commas. `member` is one line. */
export function append(text: string, container: Node, member: string): string {
  const last = container.children?.at(-1);
  const bracket = endOf(container) - 1;
  const contentEnd = text.slice(0, bracket).trimEnd().length;
  const endsOnOwnLine = /[\r\n]/.test(text.slice(contentEnd, bracket));
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const outer = indentAt(text, container.offset);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "    ";
  const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + step;

  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const item = hasTrailingComma ? `${member},` : member;
  let added: string;
  if (endsOnOwnLine) {
    const at = contentEnd + text.slice(contentEnd).search(/[\r\n]/);
    added = splice(text, at, at, lineEnd + indent + item);
  } else if (last) added = splice(text, contentEnd, contentEnd, ` ${item}`);
  else added = splice(text, contentEnd, bracket, lineEnd + indent + item + lineEnd + outer);
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ",") : added;
}

/** Undoes `append`. Comments beside the member stay. */
export function remove(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const previousComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);

  const before = rest.slice(0, member.offset);
  // Otherwise what follows it would join the line above, which may end in a comment.
  const endsLine = /^[ \t]*[\r\n]/.test(rest.slice(endOf(member)));
  const lineAbove = endsLine ? before.replace(/(\r\n?|\n)?[ \t]*$/, "") : before.replace(/(?<=\S) $/, "");
  const removed = lineAbove + rest.slice(endOf(member));
  return previousComma === undefined ? removed : splice(removed, previousComma, previousComma + 1);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function lineBefore(text: string, offset: number): string {
  return text.slice(Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1, offset);
}

const indentAt = (text: string, offset: number): string => lineBefore(text, offset).replace(/[^ \t].*/s, "");

const startsLine = (text: string, offset: number): boolean => lineBefore(text, offset).trim() === "";
