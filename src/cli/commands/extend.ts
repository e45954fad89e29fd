import { type HostOptions, withHost } from "../connection.ts";
import { printResult } from "../output.ts";
import { termsOf, type TermsOptions } from "../terms.ts";

export function main(options: HostOptions & TermsOptions & { json?: boolean }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    const task = await client.request("x-hostler/extendTask", { target, ...termsOf(options) });
    const { limits } = task;
    const caps = [
      limits.tokens && `${limits.tokens} tokens`,
      limits.costUsd && `$${limits.costUsd}`,
      limits.seconds && `${limits.seconds} seconds`,
    ];
    const { depth, created, running, messages, visits } = limits;
    const counts = `depth ${depth}, ${created} created, ${running} running, ${messages} messages, ${visits} visits`;
    printResult(options, task, `The task's limits are now: ${[counts, ...caps.filter(Boolean)].join(", ")}.`);
  });
}
