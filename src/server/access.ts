// Who may connect, and as whom.
import type { IncomingMessage } from "node:http";
import { digestOf, newSecret } from "../config/secrets.ts";
import type { ToolCaller } from "../host/host.ts";
import { tokenOffered } from "../protocol/subprotocols.ts";

export type Principal =
  /** With no `device`, it holds the owner's token. */
  | { kind: "person"; device?: string }
  | ({ kind: "chat" } & ToolCaller)
  /** Another host of the fleet. It has no token, and comes only through the relay. */
  | { kind: "machine" }
  /** An agent's process that serves several chats, or none. */
  | { kind: "runtime" };

/** The owner's token, and those that last no longer than the host. */
export class Access {
  readonly #byDigest = new Map<string, Principal>();
  readonly #renew: () => string;
  #ownerToken: string;

  /** `renew` stores a new token for the owner, and returns it. */
  constructor(ownerToken: string, renew: () => string) {
    this.#ownerToken = ownerToken;
    this.#renew = renew;
    this.#byDigest.set(digestOf(ownerToken), { kind: "person" });
  }

  get ownerToken(): string {
    return this.#ownerToken;
  }

  rotate(): void {
    const token = this.#renew();
    this.#byDigest.delete(digestOf(this.#ownerToken));
    this.#byDigest.set(digestOf(token), { kind: "person" });
    this.#ownerToken = token;
  }

  /** The token lasts until it is revoked or the host stops. */
  issue(principal: Exclude<Principal, { kind: "person" }>): { token: string; revoke: () => void } {
    const token = newSecret();
    const digest = digestOf(token);
    this.#byDigest.set(digest, principal);
    return { token, revoke: () => void this.#byDigest.delete(digest) };
  }

  identify(token: string): Principal | undefined {
    return this.#byDigest.get(digestOf(token));
  }
}

/** Only an explicit token counts, never a cookie, which a browser would add to any page's request. */
export function tokenIn({ headers, url = "" }: IncomingMessage): string | undefined {
  const inHeader = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const offered = tokenOffered(headers["sec-websocket-protocol"]);
  return inHeader ?? offered ?? (new URLSearchParams(/\?(.*)/.exec(url)?.[1]).get("tkn") || undefined);
}
