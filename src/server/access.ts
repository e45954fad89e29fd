// Who may connect, and as whom.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import type { ToolCaller } from "../host/host.ts";

export type Principal =
  | { kind: "person" }
  | ({ kind: "chat" } & ToolCaller)
  /** An agent's process that serves several chats, or none. */
  | { kind: "runtime" };

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1)$/;

export class Access {
  readonly #personDigest: Buffer;
  readonly #listen: string;
  /** By the digest of the token, so that the time of a look-up says nothing about any token. */
  readonly #agents = new Map<string, Principal>();

  constructor(personToken: string, listen: string) {
    this.#personDigest = digest(personToken);
    this.#listen = listen.toLowerCase();
  }

  /** The token lasts until it is revoked or the host stops. */
  issue(principal: Exclude<Principal, { kind: "person" }>): { token: string; revoke: () => void } {
    const token = randomBytes(32).toString("hex");
    const key = digest(token).toString("hex");
    this.#agents.set(key, principal);
    return { token, revoke: () => void this.#agents.delete(key) };
  }

  /** Only an explicit token counts, never a cookie, so a page of another origin gets in only if it has been given one. */
  identify(request: IncomingMessage, query: URLSearchParams): Principal | undefined {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? query.get("tkn");
    if (!token) return undefined;
    const offered = digest(token);
    return timingSafeEqual(offered, this.#personDigest)
      ? { kind: "person" }
      : this.#agents.get(offered.toString("hex"));
  }

  /** Stops a web page that has pointed a name of its own at this machine. Any port passes, for tunnels. */
  isOwnHost({ headers }: IncomingMessage): boolean {
    const [, bracketed, plain] =
      /^(?:\[([\da-f:.]+)\]|([^:]+))(?::\d+)?$/.exec(headers.host?.toLowerCase() ?? "") ?? [];
    const name = bracketed ?? plain ?? "";
    if (LOOPBACK.test(name)) return true;
    return (
      !LOOPBACK.test(this.#listen) && (isIP(name) !== 0 || name === this.#listen || name === hostname().toLowerCase())
    );
  }
}

const digest = (token: string): Buffer => createHash("sha256").update(token).digest();
