// Turns the text of config.jsonc into settings, or into one line about its first mistake.
import { closest, distance } from "fastest-levenshtein";
import { findNodeAtLocation, getNodePath, getNodeValue, type Node } from "jsonc-parser";
import * as z from "zod";
import { type Mistake, mistakeIn, parseJsonc, visible } from "./jsonc.ts";
import type { SettingsCheck } from "./load-settings.ts";
import { SettingError } from "./setting-error.ts";
import { settingsSchema, type Settings } from "./settings.ts";

type Path = (string | number)[];

export function parseSettings(text: string, file: string, check?: SettingsCheck): Settings {
  const root = parseJsonc(text, file);
  if (!root) return {};
  const duplicate = duplicateKey(root);
  if (duplicate) throw mistakeIn(file, text, duplicate);

  const { data, error } = settingsSchema.safeParse(getNodeValue(root));
  if (!data) throw mistakeIn(file, text, schemaMistake(mainIssue(error.issues), root));
  try {
    check?.(data);
  } catch (unusable) {
    if (!(unusable instanceof SettingError)) throw unusable;
    throw mistakeIn(file, text, { offset: offsetOf(root, unusable.path), message: visible(unusable.message) });
  }
  return data;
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
      return `is not a usable name. ${issue.issues[0]?.message}`;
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
