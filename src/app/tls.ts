import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type ServerOptions } from "node:https";
import { hostname } from "node:os";
import { messageOf } from "../protocol/errors.ts";
import type { TlsFiles } from "./listen-options.ts";

/** `name` is the first that the certificate is good for. */
export function createTlsListener(files: TlsFiles, options: ServerOptions) {
  try {
    const [cert, key] = [readFileSync(files.cert), readFileSync(files.key)];
    const certificate = new X509Certificate(cert);
    const name = /(?:^|, )(?:DNS|IP Address):([\w.:-]+)/.exec(certificate.subjectAltName ?? "")?.[1] ?? hostname();
    return { listener: createServer({ ...options, cert, key }), certificate, name };
  } catch (cause) {
    throw new Error(
      `Cannot serve TLS with ${files.cert} and ${files.key} (${messageOf(cause)}). ` +
        "They must be a certificate and its own key, in PEM, with no passphrase.",
      { cause },
    );
  }
}
