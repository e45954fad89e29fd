import type { Attachment } from "hostler/client";
import { File, Folder, MessageSquare, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useRequest } from "../host/request.ts";
import { IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import styles from "./attachment-list.module.css";
import { type DraftAttachment, type KeptFile, readKeptFile } from "./composer/kept-files.ts";

interface AttachmentListProps {
  attachments?: DraftAttachment[];
  onRemove?: (attachment: DraftAttachment) => void;
}

/** A completed slash command only marks a part of the text. */
const hasContent = (attachment: DraftAttachment) =>
  attachment.type !== "simple" || attachment.modelRepresentation !== undefined;

export function AttachmentList({ attachments = [], onRemove }: AttachmentListProps) {
  const shown = attachments.filter(hasContent);
  if (shown.length === 0) return null;
  return (
    <ul className={styles.list} aria-label="Attachments">
      {shown.map((attachment, index) => (
        <li key={attachment.type === "kept" ? attachment.id : index}>
          {attachment.type === "kept" ? <Kept file={attachment} /> : <Preview attachment={attachment} />}
          {onRemove && (
            <IconButton size="sm" icon={X} label={`Remove ${attachment.label}`} onClick={() => onRemove(attachment)} />
          )}
        </li>
      ))}
    </ul>
  );
}

function Kept({ file }: { file: KeptFile }) {
  const [read, setRead] = useState<Attachment>();
  useEffect(() => {
    // Sending it reports a file that has been lost.
    readKeptFile(file).then(setRead, () => {});
    // oxlint-disable-next-line exhaustive-deps -- a draft is parsed anew for each key, but an id names one file
  }, [file.id]);
  return <Preview attachment={read ?? { type: "simple", label: file.label }} />;
}

function Preview({ attachment }: { attachment: Attachment }) {
  const [isEnlarged, setEnlarged] = useState(false);
  const { label, type, displayKind } = attachment;
  const contentType = "contentType" in attachment ? attachment.contentType : undefined;
  const isImage = contentType?.startsWith("image/");
  const { data: stored } = useRequest(
    "resourceRead",
    isImage && type === "resource" ? { uri: attachment.uri, encoding: "base64" } : undefined,
  );
  const data = type === "embeddedResource" ? attachment.data : stored?.data;

  if (!isImage || !data) {
    const Icon =
      displayKind === "directory" ? Folder : type === "chat" || type === "annotations" ? MessageSquare : File;
    return (
      <span className={styles.name} title={label}>
        <Icon />
        <span>{label}</span>
      </span>
    );
  }
  const image = <img src={`data:${contentType};base64,${data}`} alt={label} />;
  return (
    <>
      <button type="button" className={styles.thumbnail} onClick={() => setEnlarged(true)}>
        {image}
      </button>
      {isEnlarged && (
        <Dialog title={label} wide onClose={() => setEnlarged(false)}>
          <div className={styles.enlarged}>{image}</div>
        </Dialog>
      )}
    </>
  );
}
