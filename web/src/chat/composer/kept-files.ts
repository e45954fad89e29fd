// Pasted and dropped files wait in IndexedDB until they are sent, since localStorage holds only a few megabytes.
import { type Attachment, newId } from "hostler/client";
import { delMany, get, set } from "idb-keyval";

export interface KeptFile {
  type: "kept";
  id: string;
  label: string;
}

export type DraftAttachment = Attachment | KeptFile;

const IMAGE_TYPES = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);
const MAX_MEGABYTES = { image: 20, text: 1 };

export async function keepFile(file: File): Promise<KeptFile> {
  const label = file.name || "Pasted image";
  const kind = IMAGE_TYPES.has(file.type) ? "image" : "text";
  if (file.size > MAX_MEGABYTES[kind] * 2 ** 20) {
    throw new Error(`${label} is over ${MAX_MEGABYTES[kind]} MB. Put it in the project, and name it with @.`);
  }
  if (kind === "text" && /[\0\ufffd]/.test(await file.text())) {
    throw new Error(
      `${label} is neither text nor a PNG, JPEG, GIF or WebP image. Put it in the project, and name it with @.`,
    );
  }
  const id = newId();
  const attachment: Attachment = {
    type: "embeddedResource",
    label,
    displayKind: kind === "image" ? "image" : "document",
    contentType: kind === "image" ? file.type : "text/plain",
    data: await base64Of(file),
  };
  await set(id, attachment);
  return { type: "kept", id, label };
}

export async function readKeptFile({ id, label }: KeptFile): Promise<Attachment> {
  const attachment = await get<Attachment>(id);
  if (!attachment) throw new Error(`This browser no longer has ${label}. Attach it again.`);
  return attachment;
}

export function forgetFiles(attachments: DraftAttachment[]): void {
  const ids = attachments.flatMap((each) => (each.type === "kept" ? each.id : []));
  // At worst the browser keeps a file that nothing names.
  if (ids.length > 0) delMany(ids).catch(() => {});
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve((reader.result as string).split(",")[1] ?? ""));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}
