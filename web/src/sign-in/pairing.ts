// Trades the single-use code in a link for this browser's own token.
import { messageOf } from "hostler/client";
import { Store } from "../ui/store.ts";
import { readStored, writeStored } from "../ui/stored.ts";

export const TOKEN_KEY = "token";

export const pairing = new Store<{ isUnderWay?: boolean; failure?: string }>({});

export function pairFromAddress(): void {
  const code = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (code === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  pairing.set({ isUnderWay: true });
  pair(code).then(
    () => pairing.set({}),
    (error: unknown) => pairing.set({ failure: messageOf(error) }),
  );
}

async function pair(code: string): Promise<void> {
  // A browser that is signed in gets its own token back, and is not listed twice.
  const known = readStored<string>(TOKEN_KEY);
  const response = await fetch("/pair", {
    method: "POST",
    headers: { "content-type": "application/json", ...(known && { authorization: `Bearer ${known}` }) },
    body: JSON.stringify({ code, name: deviceName() }),
  });
  if (!response.ok) throw new Error(await response.text());
  const { token }: { token: string } = await response.json();
  writeStored(TOKEN_KEY, token);
}

/** Each names those after it too, so the first match is the true one. */
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, macOS: /Mac/, Windows: /Win/, Linux: /Linux/ };

function deviceName(): string {
  const match = (names: Record<string, RegExp>) =>
    Object.entries(names).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];
  return [match(BROWSERS) ?? "A browser", match(SYSTEMS)].filter(Boolean).join(" on ");
}
