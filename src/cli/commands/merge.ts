import { oneLine } from "../../client/harmless.ts";
import { ChangeOperation, changesetUri, COMMIT_MESSAGE_KEY } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { printResult } from "../output.ts";

export function main(options: HostOptions & { message?: string; json?: boolean }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    const { chat } = await client.request("x-hostler/resolveTarget", { target });
    const { message } = await client.request("invokeChangesetOperation", {
      channel: changesetUri(chat, { kind: "session" }),
      operationId: ChangeOperation.merge,
      _meta: { [COMMIT_MESSAGE_KEY]: options.message },
    });
    printResult(options, { chat, message }, oneLine(message));
  });
}
