import { exportConversation } from "hostler/client";
import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Checkbox } from "../ui/field.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { titleOf } from "./facts.ts";
import type { SubjectDialogProps } from "./subject.ts";

const FORMATS = [
  { value: "markdown", label: "Markdown" },
  { value: "json", label: "JSON" },
] as const;

const NAME_LENGTH = 60;
/** Nothing tells a page that the browser has read the file. */
const DOWNLOAD_MS = 60_000;

export function ExportDialog({ noun, subject, onClose }: SubjectDialogProps) {
  const client = useClient();
  const [format, setFormat] = useState<"markdown" | "json">("markdown");
  const [tree, setTree] = useState(false);
  const save = async () => {
    const pieces: string[] = [];
    for await (const piece of exportConversation(client, subject.resource, { format, tree })) pieces.push(piece);
    const words = titleOf(subject)
      .slice(0, NAME_LENGTH)
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [noun];
    download(new Blob(pieces), `${words.join("-")}.${format === "json" ? "json" : "md"}`);
  };
  return (
    <ConfirmDialog title={`Export “${titleOf(subject)}”`} action="Download" onConfirm={save} onClose={onClose}>
      <Segmented label="Format" options={FORMATS} value={format} onChange={setFormat} />
      <Checkbox checked={tree} onChange={setTree}>
        With every session and chat that it started
      </Checkbox>
    </ConfirmDialog>
  );
}

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
