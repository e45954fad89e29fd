import { type Client, connect, ConnectionError } from "hostler/client";
import { useEffect, useState } from "react";
import { type Connection, shareClient } from "../host/connection.ts";
import { hostIsAway } from "../ui/lazy-view.ts";

/** Once connected, the client mends a lost link by itself, so the state stays. */
export type Link =
  | { state: "connecting" }
  | { state: "connected"; connection: Connection }
  | { state: "refused" }
  | { state: "unreachable"; error: unknown };

const CONNECTING: Link = { state: "connecting" };
const RETRY_MS = 3000;

/** The connection that a token gives. */
export function useLink(token: string | undefined): Link {
  const [result, setResult] = useState<{ token: string; link: Link }>();
  useEffect(() => (token ? keepConnected(token, (link) => setResult({ token, link })) : undefined), [token]);
  return result && result.token === token ? result.link : CONNECTING;
}

/** Returns the function that disconnects. */
function keepConnected(token: string, report: (link: Link) => void): () => void {
  let client: Client | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let isWanted = true;

  const fail = (error: unknown) => {
    if (!isWanted) return;
    if (error instanceof ConnectionError && error.status === 401) return report({ state: "refused" });
    report({ state: "unreachable", error });
    retry = setTimeout(attempt, RETRY_MS);
  };
  const succeed = (connected: Client) => {
    if (!isWanted) return connected.close();
    client = connected;
    client.onStatus((status, cause) => {
      hostIsAway.set(status === "reconnecting");
      if (status === "closed") fail(cause);
    });
    report({ state: "connected", connection: shareClient(client) });
  };
  const attempt = () => {
    connect({ url: location.origin, token, clientInfo: { name: "hostler-web" } }).then(succeed, fail);
  };

  attempt();
  return () => {
    isWanted = false;
    clearTimeout(retry);
    client?.close();
    report(CONNECTING);
  };
}
