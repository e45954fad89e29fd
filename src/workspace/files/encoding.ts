// Bytes to and from the wire, unchanged: a byte order mark and line ends are kept.
import { isUtf8 } from "node:buffer";
import { invalid } from "../../protocol/errors.ts";
import { UTF16_TEXT } from "../../protocol/identity.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { Encoding } from "../../protocol/requests/resources.ts";

export const TEXT_TYPE = /^text\/|[/+](json|xml)\b/;
const HALF_A_PAIR = /\p{Surrogate}/u;

export interface Content {
  data: Buffer;
  contentType?: string;
}

export const textContent = (text: string): Required<Content> =>
  HALF_A_PAIR.test(text)
    ? { data: Buffer.from(text, "utf16le"), contentType: UTF16_TEXT }
    : { data: Buffer.from(text), contentType: "text/plain" };

export const textIn = ({ data, contentType }: Content): string =>
  data.toString(contentType === UTF16_TEXT ? "utf16le" : "utf8");

/** What is not UTF-8 text goes as base64, whatever was asked for. */
export function encode({ data, contentType }: Content, requested: Encoding = "utf-8"): ResultOf<"resourceRead"> {
  if (contentType === UTF16_TEXT && requested === "utf-8") {
    return { data: textIn({ data, contentType }), encoding: requested, contentType: "text/plain" };
  }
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
  if (encoding === "utf-8" && HALF_A_PAIR.test(text)) {
    throw invalid("data holds half of a surrogate pair, which UTF-8 cannot. Send the bytes as base64.");
  }
  return data;
}
