import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { oneLine } from "../../client/harmless.ts";
import { exportConversation, type ExportOptions } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { latestSession } from "../latest-session.ts";
import { writeNewFile } from "../new-file.ts";
import { note } from "../output.ts";

interface Options extends HostOptions, ExportOptions {
  json?: boolean;
  output?: string;
  force?: boolean;
}

export function main(options: Options, target?: string): Promise<void> {
  return withHost(options, async (client) => {
    const { output, tree, force = false } = options;
    const isJson = options.json ?? extname(output ?? "").toLowerCase() === ".json";
    const format = options.format ?? (isJson ? "json" : "markdown");
    const pieces = exportConversation(client, target ?? (await latestSession(client)), { format, tree });
    if (output === undefined || output === "-") {
      for await (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, "drain");
      return;
    }
    await writeNewFile(output, force, (draft) => writeFile(draft, pieces));
    note(oneLine(`Wrote ${output}.`));
  });
}
