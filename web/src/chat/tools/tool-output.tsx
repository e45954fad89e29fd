import type { ContentRef, ToolContent } from "hostler/client";
import { useState } from "react";
import { Button } from "../../ui/button.tsx";
import { parseJson } from "../../ui/json.ts";
import { AttachmentList } from "../attachment-list.tsx";
import { Fetched, TextBox } from "./content.tsx";

// oxlint-disable-next-line no-control-regex -- a terminal's colours and movements begin with one
const TERMINAL_CODES = /\u001b\[[\d;?]*[a-z]/gi;

export function ToolOutput({ content }: { content: ToolContent[] }) {
  const [isWhole, setWhole] = useState(false);
  const text = content.flatMap((each) => (each.type === "text" ? each.text : [])).join("\n");
  const whole = content.find((each) => each.type === "resource");
  const files = content.flatMap((each) => (each.type === "embeddedResource" ? { ...each, label: "Output" } : []));
  return (
    <>
      {whole && isWhole ? <WholeOutput content={whole} /> : text && <Output text={text} />}
      {whole && !isWhole && (
        <div>
          <Button size="sm" onClick={() => setWhole(true)}>
            Load the whole output{whole.sizeHint && ` (${Math.ceil(whole.sizeHint / 1024).toLocaleString()} KB)`}
          </Button>
        </div>
      )}
      <AttachmentList attachments={files} />
    </>
  );
}

export const WholeOutput = ({ content }: { content: ContentRef }) => (
  <Fetched content={content}>{(text) => <Output text={text} />}</Fetched>
);

function Output({ text }: { text: string }) {
  const language = typeof parseJson(text) === "object" ? "json" : undefined;
  return <TextBox label="Output" text={text.replaceAll(TERMINAL_CODES, "").trimEnd()} language={language} />;
}
