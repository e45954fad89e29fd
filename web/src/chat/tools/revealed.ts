/** Spells out the characters that could hide or reorder a part of what is being allowed. */
export const revealed = (text: string): string =>
  text.replaceAll(/(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`);
