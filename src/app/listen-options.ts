export interface ListenOptions {
  /** 0 takes a free one. */
  port?: number;
  /** The default is loopback. Any other address needs `tls` or `behindProxy`. */
  listen?: string;
  /** Serves `port` with TLS. This machine's own commands and agents then use plain loopback on the next port. */
  tls?: TlsFiles;
  /** States that a proxy in front supplies TLS, and that nothing else can reach the port. */
  behindProxy?: boolean;
}

/** The paths of two PEM files. */
export interface TlsFiles {
  /** The host's certificate, followed by any intermediate ones. */
  cert: string;
  key: string;
}
