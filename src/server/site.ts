// The names by which the host may be reached, and the pages that may reach it.
import type { X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback } from "../config/loopback.ts";

export interface SiteOptions {
  listen: string;
  certificate?: X509Certificate;
  publicUrl?: string;
  allowedOrigins?: string[];
}

const VS_CODE_ORIGINS = ["vscode-file://vscode-app", "https://vscode.dev", "https://insiders.vscode.dev"];

export class Site {
  readonly #listen: string;
  readonly #certificate: X509Certificate | undefined;
  readonly #publicName: string | undefined;
  readonly #origins: Set<string>;

  constructor({ listen, certificate, publicUrl, allowedOrigins = [] }: SiteOptions) {
    this.#listen = listen.toLowerCase();
    this.#certificate = certificate;
    this.#publicName = publicUrl && nameIn(new URL(publicUrl).host);
    const configured = publicUrl ? [publicUrl, ...allowedOrigins] : allowedOrigins;
    this.#origins = new Set([...VS_CODE_ORIGINS, ...configured.map((url) => new URL(url).origin)]);
  }

  /** Why the request is turned away whatever its token, if it is. */
  refusal({ host = "", origin }: IncomingHttpHeaders): string | undefined {
    if (!this.#isOwnName(nameIn(host))) {
      return 'The Host header does not name this machine. Behind a proxy, set "publicUrl" in config.jsonc.';
    }
    if (origin === undefined || this.#isKnownPage(origin, host)) return undefined;
    return 'The Origin header names a foreign page. To let it in, add it to "allowedOrigins" in config.jsonc.';
  }

  /** Stops a web page that has pointed a name of its own at this machine. Any port passes, for tunnels. */
  #isOwnName(name: string): boolean {
    if (isLoopback(name) || name === this.#publicName) return true;
    if (isIP(name) ? this.#certificate?.checkIP(name) : name && this.#certificate?.checkHost(name)) return true;
    return (
      !isLoopback(this.#listen) && (isIP(name) !== 0 || name === this.#listen || name === hostname().toLowerCase())
    );
  }

  /** Keeps a leaked token from being used through the person's own browser, which can reach loopback. */
  #isKnownPage(origin: string, host: string): boolean {
    const page = /^https?:\/\/(.+)$/.exec(origin)?.[1];
    return (
      this.#origins.has(origin) || (page !== undefined && (page === host.toLowerCase() || isLoopback(nameIn(page))))
    );
  }
}

/** Empty if it is not a name or an address, with a port or without. */
function nameIn(authority: string): string {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(authority.toLowerCase()) ?? [];
  return bracketed ?? plain ?? "";
}
