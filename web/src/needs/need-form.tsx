import { isConfirmation, isQuestion, type Need } from "hostler/client";
import { ApprovalForm } from "./approval-form.tsx";
import { QuestionForm } from "./question-form.tsx";

/** Nothing, for a need that is a client's to meet and not a person's. */
export function NeedForm({ need }: { need: Need }) {
  if (isQuestion(need)) return <QuestionForm key={need.id} chat={need.chat} request={need.request} />;
  if (!isConfirmation(need)) return null;
  return <ApprovalForm key={need.id} chat={need.chat} turnId={need.turnId} call={need.toolCall} />;
}
