// Makes an agent's text safe to show in a terminal.

/** Control characters but for tab and line feed, and the marks that reorder the text around them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const CONTROL_PICTURES = 0x2400;

/** Shows control characters as symbols. Unlike removing sequences, that works on any slice of a stream and hides nothing. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => {
    if (character === "\r") return "";
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "\ufffd";
  });
}

export const oneLine = (text: string): string => harmless(text.replace(/\s*[\t\n\r]\s*/g, " ")).trim();

/** JSON that parses back to the very same text. */
export function harmlessJson(value: unknown, indent?: number): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(UNSAFE, escape);
}
