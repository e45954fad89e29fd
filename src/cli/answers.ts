// Turning what a person types into the answer to an agent's question.
import type { AnswerValue, InputAnswer, InputQuestion } from "../client/index.ts";
import { usageError } from "./exit.ts";

type Select = Extract<InputQuestion, { options: unknown }>;

/** Throws a usage error that says what would do. */
export function parseAnswer(question: InputQuestion, typed: string): InputAnswer {
  const text = typed.trim();
  if (text) return { state: "submitted", value: parseValue(question, text) };
  if (question.required) throw usageError(`"${question.message}" needs an answer.`);
  return { state: "skipped" };
}

function parseValue(question: InputQuestion, text: string): AnswerValue {
  switch (question.kind) {
    case "text":
      return { kind: "text", value: text };
    case "number":
      if (!Number.isFinite(Number(text))) throw usageError(`"${text}" is not a number.`);
      return { kind: "number", value: Number(text) };
    case "integer":
      if (!Number.isSafeInteger(Number(text))) throw usageError(`"${text}" is not a whole number.`);
      return { kind: "number", value: Number(text) };
    case "boolean":
      if (!/^(y|yes|true|n|no|false)$/i.test(text)) throw usageError("Answer yes or no.");
      return { kind: "boolean", value: /^[yt]/i.test(text) };
    case "single-select": {
      const id = findOption(question, text);
      return id === undefined ? { kind: "text", value: freeform(question, text) } : { kind: "selected", value: id };
    }
    case "multi-select":
      return parseSeveral(question, text);
  }
}

function parseSeveral(question: Select, text: string): AnswerValue {
  // A label may itself hold a comma.
  const picks = findOption(question, text) === undefined ? text.split(",").map((pick) => pick.trim()) : [text];
  const value = [...new Set(picks.flatMap((pick) => findOption(question, pick) ?? []))];
  const others = picks.filter((pick) => pick && findOption(question, pick) === undefined);
  if (others.length === 0) return { kind: "selected-many", value };
  return { kind: "selected-many", value, freeformValues: others.map((pick) => freeform(question, pick)) };
}

/** A label comes before a position, so that "2" among the labels 2, 4 and 8 means what it says. */
function findOption({ options }: Select, text: string): string | undefined {
  const byLabel = options.find(({ label }) => label.toLowerCase() === text.toLowerCase());
  const byPosition = /^\d+$/.test(text) ? options[Number(text) - 1] : undefined;
  return (byLabel ?? byPosition ?? options.find(({ id }) => id === text))?.id;
}

function freeform(question: Select, text: string): string {
  if (question.allowFreeformInput) return text;
  throw usageError(
    `"${text}" is not an option. Choose from: ${question.options.map(({ label }) => label).join(", ")}.`,
  );
}
