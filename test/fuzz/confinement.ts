// Keeps generated input inside its sandbox. A path can only come from a placeholder, which is filled in afterwards.
import { Socket } from "node:net";

/** Whatever could be read as an absolute path, a file URI or a step upwards, also after `@` in a message. */
const LEADS_OUT = /(^|[\s\p{Cc}@#"'])[/\\~]|\.\.|%2[ef5]|file:/iu;

function leadsOut(value: unknown): boolean {
  // A URL parser skips tabs and line breaks.
  if (typeof value === "string") return LEADS_OUT.test(value) || LEADS_OUT.test(value.replaceAll(/[\t\n\r]/g, ""));
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(leadsOut);
}

/** Undefined for bytes that are not JSON. */
export function parsed(bytes: Buffer): any {
  try {
    return JSON.parse(bytes.toString().trim());
  } catch {
    return undefined;
  }
}

export const isConfined = (bytes: Buffer): boolean => !leadsOut(parsed(bytes));

/** Until the returned function is called, this process can connect to nothing. */
export function forbidConnecting(onAttempt: (error: Error) => void): () => void {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = () => {
    const error = new Error("Something tried to open a connection.");
    onAttempt(error);
    throw error;
  };
  return () => void (Socket.prototype.connect = connect);
}
