import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { messageOf } from "../../protocol/errors.ts";
import { toolServer, type ToolSource } from "../../server/tool-server.ts";

/** Serves until standard input ends, which ends the calls under way. */
export function serveOnStdio(source: ToolSource): void {
  serveStdio(() =>
    toolServer({
      listTools: (clientName) => source.listTools(clientName),
      // A model reads a failed result, but may never see a protocol error.
      callTool: (call, request) =>
        source.callTool(call, request).catch((error: unknown) => ({ ok: false, text: messageOf(error) })),
    }),
  );
}
