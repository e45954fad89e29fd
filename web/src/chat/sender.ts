import { type Message, senderOf } from "hostler/client";

export const isFromPerson = (message: Message): boolean =>
  message.origin.kind === "user" && (senderOf(message)?.kind ?? "person") === "person";

export function senderName(message: Message): string {
  const sender = senderOf(message);
  if (isFromPerson(message)) return "You";
  if (message.origin.kind === "automation") return "An automation";
  if (sender?.kind === "chat") return sender.title || sender.agent;
  return sender?.kind === "host" ? "Hostler" : "The agent";
}
