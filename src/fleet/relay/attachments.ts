// The agent cannot read this machine's files or chats, so a message takes along what it would have been shown of them.
import type { Host } from "../../host/host.ts";
import { readAttachments } from "../../host/runtime/attachments.ts";
import type { Attachment, Message } from "../../protocol/state.ts";
import { machineWithContent, remoteBehind } from "./channels.ts";

const NOT_CARRIED =
  "That is on the user's machine, which is not yours, and only images and small text files are sent along. Tell them if you need it.";

export async function withOwnAttachments(host: Host, machine: string, message: Message): Promise<Message> {
  const attachments = message.attachments?.map((each) => carried(host, machine, each));
  return attachments ? { ...message, attachments: await Promise.all(attachments) } : message;
}

async function carried(host: Host, machine: string, attachment: Attachment): Promise<Attachment> {
  if (attachment.type === "simple" || attachment.type === "embeddedResource") return attachment;
  const owner =
    attachment.type === "resource"
      ? machineWithContent(host, attachment.uri)
      : remoteBehind(host, attachment.resource)?.machine;
  // The owner refuses what is a third machine's, of which this host has nothing to send either.
  if (owner === machine || (owner !== undefined && attachment.type !== "resource")) return attachment;

  const { label, displayKind } = attachment;
  const { notes, images } = await readAttachments(host, [attachment], { inline: true });
  const [image] = images;
  if (image) return { type: "embeddedResource", label, displayKind, contentType: image.mediaType, data: image.base64 };
  const text = notes.join("\n");
  // Otherwise the agent would read whatever its own machine has at that path.
  const warning = text.startsWith("Attached: ") ? `\n${NOT_CARRIED}` : "";
  return { type: "simple", label, displayKind, modelRepresentation: text + warning };
}
