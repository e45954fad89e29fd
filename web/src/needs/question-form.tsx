import { answer, type InputAnswer, type InputQuestion, type InputRequest } from "hostler/client";
import { useId, useState } from "react";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { useAction } from "../ui/use-action.ts";
import { answerOf, BLANK, type Entry, optionsOf } from "./answers.ts";
import styles from "./forms.module.css";

export function QuestionForm({ chat, request }: { chat: string; request: InputRequest }) {
  const client = useClient();
  const [entries, setEntries] = useState<ReadonlyMap<string, Entry>>(new Map());
  const [reply, pending] = useAction((answers?: Record<string, InputAnswer>) =>
    answer(client, { chat, request }, answers),
  );
  const { message, questions = [] } = request;
  const answers = Object.fromEntries(questions.map((each) => [each.id, answerOf(each, entries.get(each.id))]));
  const isAnswered = ({ id }: InputQuestion) => answers[id]?.state === "submitted";
  const isComplete =
    questions.every((each) => !each.required || isAnswered(each)) &&
    (questions.length === 0 || questions.some(isAnswered));
  return (
    <Form className={styles.form} onSubmit={() => reply(answers)}>
      {message && <p className={styles.title}>{message}</p>}
      {questions.map((question) => (
        <QuestionFields
          key={question.id}
          question={question}
          entry={entries.get(question.id) ?? BLANK}
          onChange={(entry) => setEntries(new Map(entries).set(question.id, entry))}
        />
      ))}
      <div data-replies className={styles.buttons}>
        <Button type="submit" variant="primary" data-key="a" disabled={!isComplete} pending={pending}>
          Answer
        </Button>
        <Button data-key="d" disabled={pending} onClick={() => reply()}>
          Skip
        </Button>
      </div>
    </Form>
  );
}

interface QuestionFieldsProps {
  question: InputQuestion;
  entry: Entry;
  onChange: (entry: Entry) => void;
}

function QuestionFields({ question, entry, onChange }: QuestionFieldsProps) {
  const name = useId();
  const { kind } = question;
  const options = optionsOf(question);
  const isMany = kind === "multi-select";
  const isNumber = kind === "number" || kind === "integer";
  const takesText = "options" in question ? question.allowFreeformInput : kind !== "boolean";
  const pick = (id: string, isOn: boolean) => {
    if (!isMany) return onChange({ picked: [id], typed: "" });
    onChange({ ...entry, picked: isOn ? [...entry.picked, id] : entry.picked.filter((each) => each !== id) });
  };
  return (
    <fieldset className={styles.question}>
      <legend className={styles.title}>
        {question.title && <small>{question.title}</small>}
        {question.message}
      </legend>
      {options.map(({ id, label, description }, index) => (
        <label key={id} className={styles.option}>
          <input
            type={isMany ? "checkbox" : "radio"}
            name={name}
            data-key={index + 1}
            checked={entry.picked.includes(id)}
            onChange={({ target }) => pick(id, target.checked)}
          />
          <span>
            {label}
            {description && <small>{description}</small>}
          </span>
        </label>
      ))}
      {takesText && (
        <input
          type={isNumber ? "number" : "text"}
          step={kind === "number" ? "any" : undefined}
          aria-label={options.length > 0 ? "Another answer" : question.message}
          placeholder={options.length > 0 ? "Another answer" : isNumber ? "A number" : "Your answer"}
          value={entry.typed}
          onChange={({ target }) => onChange({ picked: isMany ? entry.picked : [], typed: target.value })}
        />
      )}
    </fieldset>
  );
}
