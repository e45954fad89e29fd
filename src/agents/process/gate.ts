// Lets a command that a runtime starts, such as a hook, put a question to the host and wait for the answer.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf } from "../../protocol/errors.ts";
import type { PermissionDecision } from "../agent.ts";

/** Exit code 2 is the one that makes a hook block its call. Any other failure would let the call through. */
const SCRIPT = `
process.exitCode = 2;
const request = require("node:http").request(process.env.HOSTLER_GATE_URL, { method: "POST", agent: false });
request.on("error", (error) => console.error("The host could not be asked: " + error.message));
request.on("response", (response) => {
  if (response.statusCode === 204) process.exitCode = 0;
  response.pipe(process.stderr);
});
process.stdin.pipe(request);
`;

// Each asks about its stdin, and exits with the reason on stderr unless that is allowed. All that varies travels in
// the environment, so nothing needs quoting for a shell.
export const GATE_COMMAND = '"$HOSTLER_GATE_NODE" -e "$HOSTLER_GATE_SCRIPT" || exit 2';
export const POWERSHELL_GATE_COMMAND =
  "& $env:HOSTLER_GATE_NODE -e 'eval(process.env.HOSTLER_GATE_SCRIPT)'; exit $LASTEXITCODE";

/** Listens on loopback until `signal` aborts. Returns the environment by which the command finds it. */
export async function openGate(
  decide: (input: string) => Promise<PermissionDecision>,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const secretPath = `/${randomBytes(24).toString("hex")}`;
  const answer = async (request: IncomingMessage): Promise<PermissionDecision> =>
    request.url === secretPath ? decide(await text(request)) : { allowed: false, reason: "Not found." };
  const server = createServer((request, response) => {
    answer(request).then(
      (decision) => {
        if (decision.allowed) response.writeHead(204).end();
        else response.writeHead(403).end(decision.reason.trim() || "Denied.");
      },
      (error: unknown) => response.writeHead(500).end(`The host could not decide: ${messageOf(error)}`),
    );
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, signal }), "listening", { signal });
  const { port } = server.address() as AddressInfo;
  return {
    HOSTLER_GATE_NODE: process.execPath,
    HOSTLER_GATE_SCRIPT: SCRIPT,
    HOSTLER_GATE_URL: `http://127.0.0.1:${port}${secretPath}`,
  };
}
