import { type Message, userMessage } from "../client/index.ts";
import { usageError } from "./exit.ts";
import { readPrompt } from "./input.ts";
import { termsOf, type TermsOptions } from "./terms.ts";

export interface MessageOptions extends TermsOptions {
  model?: string;
  effort?: string;
}

/** The message that `run` and `send` make of their arguments. */
export async function readMessage(words: string[], options: MessageOptions): Promise<Message> {
  const { model, effort } = options;
  if (effort && !model) throw usageError("--effort needs --model. `hostler models` lists each model's efforts.");
  return userMessage(await readPrompt(words), { model, effort, terms: termsOf(options) });
}
