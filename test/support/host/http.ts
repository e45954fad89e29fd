// Plain HTTP to a host, with headers that `fetch` would not let a test set.
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Client } from "../../../src/client/index.ts";

export const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export interface Reply {
  status: number;
  headers: Record<string, any>;
  body: string;
}

/** A POST if there is a body. */
export function ask(url: string, path: string, headers: Record<string, string> = {}, body?: unknown): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const options = { path, method: body === undefined ? "GET" : "POST", headers, agent: false };
    request(url.replace(/^ws/, "http"), options, async (response) =>
      resolve({ status: response.statusCode!, headers: response.headers, body: await text(response) }),
    )
      .on("upgrade", (response, socket) => {
        socket.destroy();
        resolve({ status: 101, headers: response.headers, body: "" });
      })
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

/** Returns the new device's token. */
export async function pairDevice(
  host: { url: string; client: Client },
  name = "Phone",
  local = false,
): Promise<string> {
  const { code } = await host.client.request("x-hostler/pair", { local });
  return JSON.parse((await ask(host.url, "/pair", {}, { code, name })).body).token;
}
