import {
  type ErrorPart,
  type InputAnswer,
  type InputQuestion,
  plainText,
  RATE_LIMITED,
  resetTimeOf,
  type ResponsePart,
} from "hostler/client";
import { Brain, Info, MessageCircleQuestion, Play, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { useClient } from "../../host/connection.ts";
import { Markdown } from "../../markdown/markdown.tsx";
import { QuestionForm } from "../../needs/question-form.tsx";
import { Boundary } from "../../ui/boundary.tsx";
import { Button } from "../../ui/button.tsx";
import { lazyView } from "../../ui/lazy-view.ts";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import { Fold } from "../fold.tsx";
import { ToolCard } from "../tools/tool-card.tsx";
import { WholeOutput } from "../tools/tool-output.tsx";
import styles from "./rows.module.css";

const ResumeLater = lazyView(async () => (await import("./resume-later.tsx")).ResumeLater);

interface PartRowProps {
  turnId: string;
  part: ResponsePart;
  isRunning: boolean;
  /** Nothing in the chat comes after it. */
  isNewest: boolean;
}

export const PartRow = memo(function PartRow({ turnId, part, isRunning, isNewest }: PartRowProps) {
  const { chat } = useChat();
  switch (part.kind) {
    case "markdown":
      return (
        <div className={styles.reply}>
          <Markdown text={part.content} />
        </div>
      );
    case "reasoning": {
      const summary = (
        <>
          <Brain /> {isRunning && isNewest ? "Thinking…" : "Reasoning"}
        </>
      );
      return (
        <Fold id={`${turnId}:${part.id}`} summary={summary} className={styles.muted}>
          <Markdown text={part.content} />
        </Fold>
      );
    }
    case "toolCall":
      return <ToolCard turnId={turnId} call={part.toolCall} />;
    case "contentRef":
      return <WholeOutput content={part} />;
    case "systemNotification":
      return (
        <div className={styles.remark}>
          <Info />
          <Markdown text={plainText(part.content)} />
        </div>
      );
    case "inputRequest":
      if (isRunning && !part.response) {
        return (
          <div className={styles.need}>
            <QuestionForm chat={chat} request={part.request} />
          </div>
        );
      }
      return part.request.questions?.map((question) => (
        <div key={question.id} className={styles.remark}>
          <MessageCircleQuestion />
          <p>
            {question.message}{" "}
            <strong>
              {(part.response === "accept" && answerText(question, part.request.answers?.[question.id])) ||
                "Not answered"}
            </strong>
          </p>
        </div>
      ));
    case "error":
      return <Failure turnId={turnId} part={part} isCurrent={isNewest && !isRunning} />;
  }
});

function Failure({ turnId, part, isCurrent }: { turnId: string; part: ErrorPart; isCurrent: boolean }) {
  const client = useClient();
  const { chat } = useChat();
  const [resume, isResuming] = useAction(() => client.dispatch(chat, { type: "chat/turnResume", turnId }));
  const canResume = isCurrent && part.resumable;
  return (
    <>
      <div className={isCurrent ? styles.failure : styles.remark}>
        <TriangleAlert />
        <p>{part.error.message}</p>
        {canResume && (
          <Button size="sm" icon={Play} pending={isResuming} onClick={() => resume()}>
            Resume
          </Button>
        )}
      </div>
      {canResume && part.error.errorType === RATE_LIMITED && (
        <Boundary isQuiet>
          <ResumeLater resetsAt={resetTimeOf(part.error)} />
        </Boundary>
      )}
    </>
  );
}

function answerText(question: InputQuestion, answer: InputAnswer | undefined): string {
  if (answer?.state !== "submitted") return "";
  const { value } = answer;
  if (value.kind === "boolean") return value.value ? "Yes" : "No";
  if (value.kind === "text" || value.kind === "number") return String(value.value);
  const picked = [value.value].flat();
  const labels = "options" in question ? question.options.filter(({ id }) => picked.includes(id)) : [];
  return [...labels.map(({ label }) => label), ...(value.freeformValues ?? [])].join(", ");
}
