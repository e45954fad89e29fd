import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { messageOf } from "../../protocol/errors.ts";
import { toolServer, type ToolSource } from "../../server/tool-server.ts";

/** Serves until standard input ends, which ends the calls under way. `clientName` is known once a client has spoken. */
export function serveOnStdio(createSource: (clientName: () => string | undefined) => ToolSource): void {
  let clientName = (): string | undefined => undefined;
  const source = createSource(() => clientName());
  serveStdio(() => {
    const mcp = toolServer({
      listTools: () => source.listTools(),
      // A model reads a failed result, but may never see a protocol error.
      callTool: (call, controls) =>
        source.callTool(call, controls).catch((error: unknown) => ({ ok: false, text: messageOf(error) })),
    });
    clientName = () => mcp.server.getClientVersion()?.name;
    return mcp;
  });
}
