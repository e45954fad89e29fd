import type { AnswerValue, InputAnswer, InputQuestion } from "hostler/client";

/** What a person has entered for one question. */
export interface Entry {
  /** The ids of options. */
  picked: string[];
  typed: string;
}

export const BLANK: Entry = { picked: [], typed: "" };

const YES_OR_NO = [
  { id: "yes", label: "Yes" },
  { id: "no", label: "No" },
];

export function optionsOf(question: InputQuestion): { id: string; label: string; description?: string }[] {
  if (question.kind === "boolean") return YES_OR_NO;
  return "options" in question ? question.options : [];
}

export function answerOf(question: InputQuestion, entry: Entry = BLANK): InputAnswer {
  const value = valueOf(question, entry);
  return value ? { state: "submitted", value } : { state: "skipped" };
}

function valueOf({ kind }: InputQuestion, { picked, typed }: Entry): AnswerValue | undefined {
  const [first] = picked;
  const text = typed.trim();
  if (first === undefined && !text) return undefined;
  switch (kind) {
    case "number":
    case "integer":
      return { kind: "number", value: Number(text) };
    case "boolean":
      return { kind: "boolean", value: first === "yes" };
    case "text":
    case "single-select":
      return first === undefined ? { kind: "text", value: text } : { kind: "selected", value: first };
    case "multi-select":
      return { kind: "selected-many", value: picked, freeformValues: text ? [text] : undefined };
  }
}
