import { createHash, randomBytes } from "node:crypto";

/** Short enough for a QR code that fits a terminal. */
export const newSecret = (): string => randomBytes(16).toString("hex");

/** Secrets are kept and looked up only by this, so the time that a comparison takes says nothing about any of them. */
export const digestOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");
