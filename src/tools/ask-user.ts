import * as z from "zod";
import { invalid } from "../protocol/errors.ts";
import type { InputQuestion } from "../protocol/state.ts";
import { defineTool } from "./tool.ts";

export const askUser = defineTool({
  name: "ask_user",
  title: "Ask the user",
  description: "Ask the user one question and wait for the answer. They can always answer in their own words.",
  input: z.strictObject({
    question: z.string().max(4000),
    options: z.array(z.string().min(1).max(500)).max(20).optional().describe("Answers to choose from."),
    multiple: z.boolean().optional().describe("Several of the options may be chosen."),
  }),
  isOfferedTo: (agent) => !agent.capabilities?.questions,
  plan: () => ({ act: () => ({}) }),
  async follow({ host, caller }, _, { question: message, options = [], multiple }) {
    const asked = { id: "question", message, required: true };
    const question: InputQuestion =
      options.length === 0
        ? { ...asked, kind: "text" }
        : {
            ...asked,
            kind: multiple ? "multi-select" : "single-select",
            options: [...new Set(options)].map((label) => ({ id: label, label })),
            allowFreeformInput: true,
          };
    const answers = await host.questions.ask(caller().id, [question]);
    if (!answers) throw invalid("The user did not answer. Go on with your own best judgement.");
    return { answer: answers[asked.id] };
  },
});
