import { deny } from "../../client/index.ts";
import { withHost } from "../connection.ts";
import { chooseConfirmations, type ConfirmationOptions, summaryOf } from "../needs.ts";
import { print } from "../output.ts";

export function main(options: ConfirmationOptions & { reason?: string }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    for (const need of await chooseConfirmations(client, target, options)) {
      await deny(client, need, options.reason);
      print(`Denied: ${summaryOf(need.toolCall)}`);
    }
  });
}
