// Lets people and agents in, and puts them out again.
import type { IncomingMessage } from "node:http";
import type { Host } from "../host/host.ts";
import { FAILED_SIGN_IN_RATE, PAIRING_CODE_MINUTES } from "../protocol/limits.ts";
import { type Access, type Principal, tokenIn } from "./access.ts";
import { Devices } from "./devices.ts";
import { RateLimit } from "./rate-limit.ts";
import { HttpRefusal } from "./refusal.ts";
import type { Site } from "./site.ts";

export interface Guest {
  readonly principal: Principal;
  expel(reason: string): void;
}

const NO_TOKEN = "The token is missing or wrong. Send it as ?tkn= or as a bearer header.";
const AGENT_TOKEN = "An agent's token reaches only the host tools, at /mcp.";
const STALE_CODE = `This link has been used, or is over ${PAIRING_CODE_MINUTES} minutes old. Run \`hostler\` or \`hostler pair\` for a new one.`;
const TOO_MANY_FAILURES = `Too many failed sign-ins: the limit is ${FAILED_SIGN_IN_RATE.burst} at once, and then ${FAILED_SIGN_IN_RATE.perSecond} a second. A right token still gets in.`;

export class Gate {
  readonly devices: Devices;
  /** The open connections. */
  readonly guests = new Set<Guest>();
  readonly #host: Host;
  readonly #access: Access;
  readonly #site: () => Site;
  readonly #failures = new RateLimit(FAILED_SIGN_IN_RATE);
  #refusals = 0;

  constructor(host: Host, access: Access, site: () => Site) {
    this.devices = new Devices(host);
    this.#host = host;
    this.#access = access;
    this.#site = site;
  }

  /** Since the host started. */
  get refusals(): number {
    return this.#refusals;
  }

  checkSite(request: IncomingMessage): void {
    const reason = this.#site().refusal(request.headers);
    if (!reason) return;
    this.#count(request, reason);
    throw new HttpRefusal(403, reason);
  }

  admit(request: IncomingMessage, refusalStatus = 403): Principal {
    return this.#identify(request) ?? this.#turnAway(request, refusalStatus, NO_TOKEN);
  }

  admitPerson(request: IncomingMessage, refusalStatus = 403): Principal {
    const principal = this.admit(request, refusalStatus);
    if (principal.kind !== "person") throw new HttpRefusal(refusalStatus, AGENT_TOKEN);
    return principal;
  }

  /** Trades a code for a token. A device that is signed in already keeps the one that it has. */
  pair(request: IncomingMessage, code: string, name: string): string {
    const issued = this.devices.spend(code);
    const held = tokenIn(request);
    if (held && this.devices.identify(held)) return held;
    if (!issued) return this.#turnAway(request, 403, STALE_CODE);
    const { token, replaced } = this.devices.add(name, issued.local);
    this.#expel(replaced);
    return token;
  }

  revoke(devices: string[]): void {
    this.devices.revoke(devices);
    this.#expel(devices);
  }

  /** Returns the owner's new token. */
  rotate(): string {
    this.#access.rotate();
    this.devices.cancelCodes();
    this.#expel([undefined]);
    this.#host.log.info("the token was rotated");
    return this.#access.ownerToken;
  }

  /** Undefined stands for the owner's token. */
  #expel(devices: (string | undefined)[]): void {
    for (const guest of this.guests) {
      if (guest.principal.kind === "person" && devices.includes(guest.principal.device)) {
        guest.expel("The token was revoked.");
      }
    }
  }

  #identify(request: IncomingMessage): Principal | undefined {
    const token = tokenIn(request);
    if (!token) return undefined;
    const known = this.#access.identify(token);
    if (known) return known;
    const caller = this.#host.outside.identify(token);
    if (caller) return { kind: "chat", ...caller };
    const device = this.devices.identify(token);
    return device ? { kind: "person", device } : undefined;
  }

  #turnAway(request: IncomingMessage, status: number, reason: string): never {
    throw this.#count(request, reason) ? new HttpRefusal(status, reason) : new HttpRefusal(429, TOO_MANY_FAILURES);
  }

  /** False past the limit, where nothing is logged, so that a stranger cannot flood the log. */
  #count({ socket }: IncomingMessage, reason: string): boolean {
    this.#refusals++;
    const isWithinLimit = this.#failures.take();
    if (isWithinLimit) this.#host.log.warn({ from: socket.remoteAddress, reason }, "a request was refused");
    return isWithinLimit;
  }
}
