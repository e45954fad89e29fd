// A browser cannot set headers on a WebSocket, and a proxy logs its URL. So the token is offered as a subprotocol.

const OFFER = /(?:^|,) *hostler\.token\.([^, ]+)/;

/** The host echoes only the first. Form encoding leaves no character that a subprotocol may not have. */
export const subprotocolsFor = (token: string): string[] => [
  "hostler",
  `hostler.token.${new URLSearchParams({ "": token }).toString().slice(1)}`,
];

export function tokenOffered(subprotocols = ""): string | undefined {
  return new URLSearchParams(`=${OFFER.exec(subprotocols)?.[1] ?? ""}`).get("") || undefined;
}
