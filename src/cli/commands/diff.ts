import { once } from "node:events";
import { harmless, oneLine } from "../../client/harmless.ts";
import {
  type Changes,
  type ChangeScope,
  changesetUri,
  type Client,
  counted,
  FILE_KEY,
  type FileFacts,
} from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { latestSession } from "../latest-session.ts";
import { alignColumns, note, paint, print, printJson, type Style } from "../output.ts";

interface Options extends HostOptions {
  turn?: ChangeScope;
  branch?: boolean;
  uncommitted?: boolean;
  stat?: boolean;
  json?: boolean;
}

type Row = FileFacts & { added?: number; removed?: number };

const { stdout } = process;

const LINE_STYLES: [start: RegExp, style: Style][] = [
  [/^(diff --git |--- (a\/|"|\/dev)|\+\+\+ (b\/|"|\/dev))/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function main(options: Options, target?: string): Promise<void> {
  return withHost(options, async (client) => {
    const { chat } = await client.request("x-hostler/resolveTarget", {
      target: target ?? (await latestSession(client)),
    });
    const kind = options.branch ? "branch" : options.uncommitted ? "uncommitted" : "session";
    const channel = changesetUri(chat, options.turn ?? { kind });
    if (!options.stat && !options.json) return printPatch(client, channel);

    const listing = await listFiles(client, channel);
    if (options.json) printJson(listing);
    else if (listing.files.length === 0) note("No changes.", "dim");
    else printStat(listing);
  });
}

/** A pipe gets git's very bytes. A terminal gets colours, and no control characters from the files. */
async function printPatch(client: Client, channel: string): Promise<void> {
  const forTerminal = terminalText();
  const leftOut: string[] = [];
  let bytes = 0;
  let cursor: string | undefined;
  do {
    const page = await client.request("x-hostler/patch", { channel, cursor, binary: !stdout.isTTY });
    const data = Buffer.from(page.data, "base64");
    if (!stdout.write(stdout.isTTY ? forTerminal(data) : data)) await once(stdout, "drain");
    leftOut.push(...page.leftOut);
    bytes += data.length;
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  if (leftOut.length > 0) {
    note(oneLine(`Left out, as too large or needing an untrusted git filter: ${leftOut.join(", ")}.`), "yellow");
  } else if (bytes === 0) note("No changes.", "dim");
}

/** A page can end in the middle of a line, or of a character. */
function terminalText(): (data: Buffer) => string {
  let unfinished: Buffer = Buffer.alloc(0);
  return (data) => {
    const all = Buffer.concat([unfinished, data]);
    const end = all.lastIndexOf("\n") + 1;
    unfinished = all.subarray(end);
    return harmless(all.toString("utf8", 0, end)).replaceAll(/^.+/gm, (line) => {
      const style = LINE_STYLES.find(([start]) => start.test(line))?.[1];
      return style ? paint(stdout, style, line) : line;
    });
  };
}

async function listFiles(client: Client, channel: string): Promise<{ files: Row[]; total: Changes }> {
  const files: Row[] = [];
  for (let cursor: string | undefined; ;) {
    const page = await client.request("x-hostler/changes", { channel, cursor });
    for (const { _meta, edit } of page.files) files.push({ ...(_meta?.[FILE_KEY] as FileFacts), ...edit.diff });
    cursor = page.nextCursor;
    if (cursor === undefined) return { files, total: page.total };
  }
}

function printStat({ files, total }: { files: Row[]; total: Changes }): void {
  const name = (path: string) => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);
  const rows = files.map(({ status, kind, added, removed, path, oldPath, mode, oldMode }) => [
    status,
    kind ?? `+${added} -${removed}`,
    `${oldPath ? `${name(oldPath)} → ` : ""}${name(path)}${mode ? ` (mode ${oldMode} → ${mode})` : ""}`,
  ]);
  print(alignColumns(rows).join("\n"));
  print(`${counted(total.files, "file")}, +${total.additions} -${total.deletions}`);
}
