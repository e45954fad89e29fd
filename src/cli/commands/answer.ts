import { answer, counted, isQuestion } from "../../client/index.ts";
import { parseAnswer } from "../answers.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { usageError } from "../exit.ts";
import { commandLine } from "../format.ts";
import { needsOf } from "../needs.ts";
import { printResult } from "../output.ts";

export async function main(
  options: HostOptions & { decline?: boolean; json?: boolean },
  target: string,
  words: string[],
) {
  if (options.decline && words.length > 0) throw usageError("Give answers or --decline, not both.");
  await withHost(options, async (client) => {
    const need = (await needsOf(client, target)).find(isQuestion);
    if (!need) {
      throw new Error(`No question waits in ${target}. \`${commandLine(options, "wait", target)}\` shows what does.`);
    }
    if (options.decline) {
      await answer(client, need);
      return printResult(options, { chat: need.chat, declined: true }, "Declined.");
    }

    const { questions = [] } = need.request;
    const typed = questions.length === 1 && words.length > 0 ? [words.join(" ")] : words;
    if (typed.length !== questions.length) {
      const asked = questions.map(({ message }) => `"${message}"`).join(", ");
      throw usageError(`Give ${counted(questions.length, "answer")}${asked && `, for ${asked}`}.`);
    }
    const answers = questions.map((question, index) => [question.id, parseAnswer(question, typed[index] ?? "")]);
    await answer(client, need, Object.fromEntries(answers));
    printResult(options, { chat: need.chat, declined: false }, "Answered.");
  });
}
