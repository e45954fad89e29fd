// Claude's question tool, put to the person.
import type { PermissionResult } from "@anthropic-ai/claude-agent-sdk";
import * as z from "zod";
import type { InputQuestion } from "../../protocol/state.ts";
import type { ConversationContext } from "../agent.ts";

export const QUESTION_TOOL = "AskUserQuestion";

const questionSchema = z.object({
  question: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
});

/** The tool takes its answers as an addition to its own input. */
export async function answerQuestions(
  context: ConversationContext,
  input: Record<string, unknown>,
): Promise<PermissionResult> {
  const { data: questions, error } = z.array(questionSchema).safeParse(input.questions);
  if (error) return { behavior: "deny", message: z.prettifyError(error) };
  const given = await context.askPerson(questions.map(toInputQuestion));
  if (!given) return { behavior: "deny", message: "The person declined to answer." };
  const answers = questions.flatMap(({ question }, index) => {
    const picked = given[questionId(index)];
    return picked ? [[question, picked.join(", ")]] : [];
  });
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

const questionId = (index: number): string => `question-${index + 1}`;

function toInputQuestion(asked: z.infer<typeof questionSchema>, index: number): InputQuestion {
  const common = { id: questionId(index), title: asked.header, message: asked.question };
  if (asked.options.length === 0) return { ...common, kind: "text" };
  return {
    ...common,
    kind: asked.multiSelect ? "multi-select" : "single-select",
    options: asked.options.map((option) => ({ id: option.label, ...option })),
    allowFreeformInput: true,
  };
}
