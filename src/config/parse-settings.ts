// Turns the text of config.jsonc into settings, or into one line about its first mistake.
import { closest, distance } from "fastest-levenshtein";
import {
  findNodeAtLocation,
  getNodePath,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from "jsonc-parser";
import * as z from "zod";
import { settingsSchema, type Settings } from "./settings.ts";

interface Mistake {
  offset: number;
  message: string;
}

type Path = (string | number)[];

export function parseSettings(text: string, file: string): Settings {
  const refuse = ({ offset, message }: Mistake): Error =>
    new Error(`${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${message}`);

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw refuse(syntaxMistake(errors[0], text));
  if (!root) return {};
  const duplicate = duplicateKey(root);
  if (duplicate) throw refuse(duplicate);

  const { data, error } = settingsSchema.safeParse(getNodeValue(root));
  if (data) return data;
  throw refuse(schemaMistake(mainIssue(error.issues), root));
}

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

/** JSON lets the later of two equal keys win in silence. */
function duplicateKey(node: Node): Mistake | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const [key, value] = child.type === "property" ? (child.children ?? []) : [];
    if (key && value) {
      if (seen.has(key.value)) {
        return { offset: key.offset, message: `${nameOf(getNodePath(value))} is set twice. Keep one of them.` };
      }
      seen.add(key.value);
    }
    const inner = duplicateKey(child);
    if (inner) return inner;
  }
  return undefined;
}

function mainIssue(issues: z.core.$ZodIssue[]): z.core.$ZodIssue {
  // A misspelt key also shows up as a missing one, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return issue;
  // Of a value's possible forms, the one that was meant is that whose faults lie inside it.
  const inner = mainIssue(issue.errors.flat().sort((a, b) => b.path.length - a.path.length));
  return { ...inner, path: [...issue.path, ...inner.path] };
}

function schemaMistake(issue: z.core.$ZodIssue, root: Node): Mistake {
  const path = issue.path.filter((segment) => typeof segment !== "symbol");
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    const message = `${nameOf([...path, key])} is not a setting. ${suggestKey(key, keysAt(path))}`;
    return { offset: offsetOf(root, [...path, key]), message };
  }
  const complaint = findNodeAtLocation(root, path) ? complaintAbout(issue) : "is missing.";
  return { offset: offsetOf(root, path), message: `${nameOf(path)} ${complaint}` };
}

const TYPE_NAMES: Record<string, string> = {
  string: "text in double quotes",
  number: "a number, with no quotes",
  int: "a whole number",
  boolean: "true or false, with no quotes",
  array: "a list in [ ]",
};

function complaintAbout(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? "an object in { }"}.`;
    case "invalid_value":
      return `must be one of ${issue.values.map(String).join(", ")}.`;
    case "invalid_key":
      return 'is not a usable name. Start with a letter, and use only letters, digits, ".", "_" and "-".';
    case "invalid_format":
      return issue.format === "url"
        ? "must be a URL that starts with http:// or https://."
        : `is wrong: ${issue.message}.`;
    case "too_small":
      if (issue.origin !== "number") return "must not be empty.";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    default:
      return `is wrong: ${issue.message}.`;
  }
}

function suggestKey(key: string, known: string[]): string {
  const nearest = closest(key, known);
  const [typed, meant] = [key.toLowerCase(), nearest.toLowerCase()];
  const isNear = distance(typed, meant) <= Math.max(2, meant.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `The settings here are ${known.join(", ")}.`;
}

/** The keys that the schema allows in the object at `path`. */
function keysAt(path: Path, schema: unknown = settingsSchema): string[] {
  if (schema instanceof z.ZodOptional) return keysAt(path, schema.unwrap());
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(path, option));
  const [head, ...rest] = path;
  if (schema instanceof z.ZodRecord) return keysAt(rest, schema.valueType);
  if (schema instanceof z.ZodArray) return keysAt(rest, schema.element);
  if (!(schema instanceof z.ZodObject)) return [];
  return head === undefined ? Object.keys(schema.shape) : keysAt(rest, schema.shape[head]);
}

/** Where the key at `path` stands, or else the nearest thing around it that is there. */
function offsetOf(root: Node, path: Path): number {
  const node = findNodeAtLocation(root, path);
  if (!node) return offsetOf(root, path.slice(0, -1));
  return node.parent?.type === "property" ? node.parent.offset : node.offset;
}

const nameOf = (path: Path): string => (path.length > 0 ? `"${visible(path.join("."))}"` : "The file's content");

/** Spells out what a terminal would hide or act on, such as a no-break space or an escape. */
const visible = (text: string): string =>
  text.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
