// VS Code looks for a link's session on its own built-in host, unless the link names another connection.
import type { JsonObject } from "../protocol/state.ts";
import type { Host } from "./host.ts";

const FACT = "linkAuthority";
const CONNECTION_KIND = "vscode.clientConnectionKind";

/** The name of the connection to this host, in the VS Code that connected last. */
export const linkAuthority = (host: Host): string | undefined => host.store.facts.get<string>(FACT) || undefined;

/** `address` is the one that the client dialled, from which VS Code makes the name. */
export function noteConnection(host: Host, address: string, handshakeMeta: JsonObject = {}): void {
  const kind = handshakeMeta[CONNECTION_KIND];
  if (kind === undefined) return;
  const isNamed = kind === "direct_websocket" && /^[a-z\d.:-]+$/.test(address);
  const authority = isNamed ? address.replaceAll(":", "__") : undefined;
  if (authority !== linkAuthority(host)) host.ledger.guarded(() => host.store.facts.set(FACT, authority ?? ""));
}
