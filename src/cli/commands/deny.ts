import { deny } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { callFacts, chooseConfirmations, type ConfirmationOptions, summaryOf } from "../needs.ts";
import { print, printJson } from "../output.ts";

export function main(options: ConfirmationOptions & { reason?: string }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    const needs = await chooseConfirmations(client, target, options);
    for (const need of needs) {
      await deny(client, need, options.reason);
      if (!options.json) print(`Denied: ${summaryOf(need.toolCall)}`);
    }
    if (options.json) printJson(needs.map(callFacts));
  });
}
