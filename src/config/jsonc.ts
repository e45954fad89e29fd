// Parses JSON with comments, and words its mistakes for the person who typed it.
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export interface Mistake {
  offset: number;
  message: string;
}

/** Undefined if the text holds only space and comments. */
export function parseJsonc(text: string, file: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw mistakeIn(file, text, syntaxMistake(errors[0], text));
  return root;
}

export const mistakeIn = (file: string, text: string, { offset, message }: Mistake): Error =>
  new Error(`${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${message}`);

const SYNTAX_ADVICE: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Put keys and text in straight double quotes, and start a comment with "//".',
  InvalidEscapeCharacter: "Write each backslash twice.",
  InvalidUnicode: "Write each backslash twice.",
  UnexpectedEndOfString: "A closing quote is missing.",
  UnexpectedEndOfComment: 'A closing "*/" is missing.',
  PropertyNameExpected: "A key should come here.",
  ValueExpected: "A value should come here.",
  ColonExpected: "A colon is missing before it.",
  CommaExpected: "A comma is missing before it.",
  CloseBraceExpected: 'A closing "}" is missing.',
  CloseBracketExpected: 'A closing "]" is missing.',
  EndOfFileExpected: 'All settings go inside one pair of "{" and "}".',
};

function syntaxMistake({ error, offset, length }: ParseError, text: string): Mistake {
  const token = /^.{0,40}/.exec(text.slice(offset, offset + length))?.[0];
  const advice = SYNTAX_ADVICE[printParseErrorCode(error)] ?? "It is not valid JSON.";
  return { offset, message: `Unexpected ${token ? `\`${visible(token)}\`` : "end of file"}. ${advice}` };
}

/** Spells out what a terminal would hide or act on, such as a no-break space or an escape. */
export const visible = (text: string): string =>
  text.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
