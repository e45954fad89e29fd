import { createHash, randomBytes } from "node:crypto";

export const newSecret = (bytes = 32): string => randomBytes(bytes).toString("hex");

/** Secrets are kept and looked up only by this, so the time that a comparison takes says nothing about any of them. */
export const digestOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");
