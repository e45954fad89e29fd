// Bytes to and from the wire, unchanged: a byte order mark and line ends are kept.
import { isUtf8 } from "node:buffer";
import { invalid } from "../../protocol/errors.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { Encoding } from "../../protocol/requests/resources.ts";

const TEXT_TYPE = /^text\/|[/+](json|xml)\b/;

export interface Content {
  data: Buffer;
  contentType?: string;
}

/** What is not UTF-8 text goes as base64, whatever was asked for. */
export function encode({ data, contentType }: Content, requested: Encoding = "utf-8"): ResultOf<"resourceRead"> {
  const isText = isUtf8(data) && (contentType ? TEXT_TYPE.test(contentType) : !data.includes(0));
  const encoding = isText ? requested : "base64";
  return {
    data: data.toString(encoding),
    encoding,
    contentType: contentType ?? (isText ? "text/plain" : "application/octet-stream"),
  };
}

/** `Buffer.from` alone would skip or replace what it cannot read. */
export function decode(text: string, encoding: Encoding): Buffer {
  const data = Buffer.from(text, encoding);
  if (encoding === "base64" && data.toString("base64") !== text.padEnd(Math.ceil(text.length / 4) * 4, "=")) {
    throw invalid("data is not base64.");
  }
  if (encoding === "utf-8" && /\p{Surrogate}/u.test(text)) {
    throw invalid("data holds half of a surrogate pair, which UTF-8 cannot. Send the bytes as base64.");
  }
  return data;
}
