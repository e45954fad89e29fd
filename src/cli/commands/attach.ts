import { Attachment } from "../attach/attachment.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { usageError } from "../exit.ts";
import { openView, type ViewOptions } from "../session-view.ts";

export async function main(options: HostOptions & ViewOptions, target?: string): Promise<void> {
  if (![process.stdin, process.stdout, process.stderr].every(({ isTTY }) => isTTY) || process.env.TERM === "dumb") {
    throw usageError("`attach` needs a terminal. In a script, use `hostler show` and `hostler send --wait`.");
  }
  await withHost(options, async (client) =>
    new Attachment(client, await openView(client, target, options), options).run(),
  );
}
