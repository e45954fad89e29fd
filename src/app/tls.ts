import { X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createServer, type Server, type ServerOptions } from "node:https";
import { hostname } from "node:os";
import { messageOf } from "../protocol/errors.ts";
import type { TlsFiles } from "./listen-options.ts";

/** `name` is the first that the certificate is good for. */
export function createTlsListener(files: TlsFiles, options: ServerOptions) {
  try {
    const stamp = stampOf(files);
    const { cert, key } = read(files);
    const certificate = new X509Certificate(cert);
    const name = /(?:^|, )(?:DNS|IP Address):([\w.:-]+)/.exec(certificate.subjectAltName ?? "")?.[1] ?? hostname();
    const listener = createServer({ ...options, cert, key });
    followRenewals(listener, files, stamp);
    return { listener, certificate, name };
  } catch (cause) {
    throw new Error(
      `Cannot serve TLS with ${files.cert} and ${files.key} (${messageOf(cause)}). ` +
        "They must be a certificate and its own key, in PEM, with no passphrase.",
      { cause },
    );
  }
}

function followRenewals(listener: Server, files: TlsFiles, stampInUse: string): void {
  listener.prependListener("connection", () => {
    try {
      const stamp = stampOf(files);
      if (stamp === stampInUse) return;
      stampInUse = stamp;
      listener.setSecureContext(read(files));
    } catch {
      // In the middle of a renewal the two files do not match. The old pair serves until they change again.
    }
  });
}

const read = ({ cert, key }: TlsFiles) => ({ cert: readFileSync(cert), key: readFileSync(key) });

const stampOf = ({ cert, key }: TlsFiles): string =>
  [cert, key]
    .map((file) => statSync(file))
    .map(({ size, ctimeMs }) => `${size} ${ctimeMs}`)
    .join();
