// Cuts Markdown into blocks that can be parsed apart, so that text which streams in reparses only its last one.

export type Block = { kind: "prose"; text: string } | { kind: "code"; text: string; language: string };

/** A list is cut between its items once it is this long. */
const LONG_LIST = 2000;
/** Each is parsed again with every block that may use it. */
const MAX_DEFINITIONS = 100;

const FENCE = /^( {0,3}|(?:[-*+]|\d{1,9}[.)]) +)(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S{0,30})/;
const LIST_ITEM = /^(?:[-*+]|\d{1,9}[.)])(?:\s|$)/;
const LINK_DEFINITION = /^\[[^\]]+\]: +\S+$/;
const FOOTNOTE = /^\[\^[^\]]+\]:/;

export function splitBlocks(markdown: string): Block[] {
  const lines = markdown.split(/\r?\n/);
  const blocks: Block[] = [];
  const definitions: string[] = [];
  let prose = "";
  let isInList = false;
  const endProse = () => {
    if (prose.trim()) blocks.push({ kind: "prose", text: prose.trimEnd() });
    prose = "";
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const [, lead, fence, language = ""] = FENCE.exec(line) ?? [];
    const isItem = LIST_ITEM.test(line);
    const followsBlank = /^\S/.test(line) && !lines[index - 1]?.trim();
    if (lead === "" || (isItem && isInList ? prose.length > LONG_LIST : followsBlank)) {
      endProse();
      isInList = false;
    }
    isInList ||= isItem;

    if (fence) {
      const end = closingLine(lines, index, fence);
      if (lead) prose += `${lines.slice(index, end + 1).join("\n")}\n`;
      else blocks.push({ kind: "code", text: lines.slice(index + 1, end).join("\n"), language });
      index = end;
    } else if (FOOTNOTE.test(line)) {
      // Apart from its reference it would be dropped, so both stay as they were written.
      prose += `\\${line}\n`;
    } else {
      if (definitions.length < MAX_DEFINITIONS && LINK_DEFINITION.test(line)) definitions.push(line);
      prose += `${line}\n`;
    }
  }
  endProse();
  return definitions.length > 0 ? blocks.map((block) => withDefinitions(block, definitions)) : blocks;
}

/** One past the last line, if the code has not ended yet. */
function closingLine(lines: string[], opening: number, fence: string): number {
  const indent = (lines[opening] ?? "").indexOf(fence);
  const closing = new RegExp(`^ {0,${indent + 3}}${fence.charAt(0)}{${fence.length},}\\s*$`);
  let index = opening + 1;
  while (index < lines.length && !closing.test(lines[index] ?? "")) index++;
  return index;
}

const withDefinitions = (block: Block, definitions: string[]): Block =>
  block.kind === "prose" && block.text.includes("]")
    ? { kind: "prose", text: `${block.text}\n\n${definitions.join("\n")}` }
    : block;
