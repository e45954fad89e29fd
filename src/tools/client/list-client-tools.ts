import * as z from "zod";
import { offeredTools, requireOffer } from "../../host/client-tools/offers.ts";
import { sessionOf } from "../../host/targets.ts";
import { clip } from "../../host/text.ts";
import type { ToolInfo } from "../../protocol/state.ts";
import { offset } from "../input.ts";
import { fits, largestThatFits, MAX_DATA_BYTES, pageThatFits } from "../result-size.ts";
import { defineTool } from "../tool.ts";

const SUMMARY_CHARACTERS = 200;

export const listClientTools = defineTool({
  name: "list_client_tools",
  title: "List the clients' tools",
  description:
    "List the tools that the user's editor and other clients offer just now, such as finding usages or running tasks.",
  input: z.strictObject({
    name: z.string().max(1024).optional().describe("Get this tool's whole description and its input schema."),
    offset,
  }),
  plan: ({ host, caller }, input) => ({
    act() {
      const session = sessionOf(host, caller());
      if (input.name !== undefined) return { data: inFull(requireOffer(session, input.name).tool) };
      const { rows, nextOffset } = pageThatFits(offeredTools(session), ({ tool }) => inBrief(tool), input.offset);
      return { data: { tools: rows, nextOffset } };
    },
  }),
});

const inBrief = ({ name, title = "", description = title }: ToolInfo) => ({
  name,
  description: clip(description, SUMMARY_CHARACTERS),
});

/** The description gives way first, since a call cannot be made without the schema. */
function inFull({ name, title = "", description = title, inputSchema = { type: "object" } }: ToolInfo) {
  const schemaFits = fits({ name, description: "…", inputSchema });
  return largestThatFits(0, MAX_DATA_BYTES, (length) => ({
    name,
    description: clip(description, length),
    inputSchema: schemaFits ? inputSchema : clip(JSON.stringify(inputSchema), length),
  }));
}
