import { allowance, approve, Choice } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { usageError } from "../exit.ts";
import { callFacts, chooseConfirmations, type ConfirmationOptions, needsOf, summaryOf } from "../needs.ts";
import { print, printJson } from "../output.ts";

const CHOICES = { session: Choice.allowSession, task: Choice.allowTask };

export function main(options: ConfirmationOptions & { for?: keyof typeof CHOICES }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    const choice = options.for && CHOICES[options.for];
    const needs = await chooseConfirmations(client, target, options);
    const unfit = choice && needs.find((need) => !allowance(need, choice));
    if (unfit) throw usageError(`"${summaryOf(unfit.toolCall)}" cannot be allowed for the ${options.for}. Drop --for.`);

    for (const [index, need] of needs.entries()) {
      // A wide allowance for an earlier call may have settled this one too.
      if (choice && index > 0 && !(await needsOf(client, target)).some(({ id }) => id === need.id)) continue;
      await approve(client, need, choice);
      if (!options.json) print(`Approved: ${summaryOf(need.toolCall)}`);
    }
    if (options.json) printJson(needs.map(callFacts));
  });
}
