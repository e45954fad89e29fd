// What a person typed for a chat that has gone before it could be sent. It is kept until they delete the file.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { timestamp } from "../../host/clock.ts";
import type { Host } from "../../host/host.ts";
import { titleOf } from "../../host/targets.ts";
import type { Message } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";

const fileOf = ({ options }: Host): string => join(options.dataFolder, "unsent-messages.txt");

export function keepUnsent(host: Host, chat: Chat, messages: Message[]): void {
  if (messages.length === 0) return;
  const heading = `--- ${timestamp(host.clock)}, for ${JSON.stringify(titleOf(host, chat))} on ${chat.machine}`;
  const entries = messages.map(({ text, attachments = [] }) =>
    [heading, text, ...attachments.map(({ label }) => `Attached: ${label}`), "\n"].join("\n"),
  );
  appendFileSync(fileOf(host), entries.join(""), { mode: 0o600, flush: true });
  host.log.warn({ file: fileOf(host) }, "messages that waited for another machine can no longer be sent");
}

export function unsentNotice(host: Host): string | undefined {
  const file = fileOf(host);
  return existsSync(file)
    ? `Some of your messages were not sent. They are kept in ${file} until you delete it.`
    : undefined;
}
