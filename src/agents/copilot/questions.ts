import type { SessionConfigBase } from "@github/copilot-sdk";
import type { InputQuestion } from "../../protocol/state.ts";
import type { ConversationContext } from "../agent.ts";

const QUESTION_ID = "question";

/** Answers the runtime's `ask_user` tool, which asks one question at a time. */
export function questionHandler(context: ConversationContext): SessionConfigBase["onUserInputRequest"] {
  return async ({ question: message, choices = [], allowFreeform = true }) => {
    const options = choices.map((label) => ({ id: label, label }));
    const question: InputQuestion =
      options.length > 0
        ? { id: QUESTION_ID, message, kind: "single-select", options, allowFreeformInput: allowFreeform }
        : { id: QUESTION_ID, message, kind: "text" };
    const answers = await context.askPerson([question]);
    const answer = answers?.[QUESTION_ID]?.join(", ") || "The user declined to answer.";
    return { answer, wasFreeform: !choices.includes(answer) };
  };
}
