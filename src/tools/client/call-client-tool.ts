import * as z from "zod";
import type { ToolUse } from "../../agents/events.ts";
import { findOffer, requireOffer } from "../../host/client-tools/offers.ts";
import { allowanceFor, judge, sessionChoice } from "../../host/permissions.ts";
import { sessionOf } from "../../host/targets.ts";
import { headline } from "../../host/text.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ToolInfo } from "../../protocol/state.ts";
import { withoutBlanks } from "../input.ts";
import { defineTool } from "../tool.ts";
import { firstPage } from "./read-client-result.ts";

const request = z.strictObject({
  name: z.string().max(1024),
  input: z.looseObject({}).optional().describe("As that tool's own schema has it."),
});

export const callClientTool = defineTool({
  name: "call_client_tool",
  title: "Call a client's tool",
  description: "Run a tool from list_client_tools, and wait for its result.",
  input: request,
  face(session, raw) {
    const { data } = request.safeParse(withoutBlanks(raw));
    const offer = data && findOffer(session, data.name);
    return (
      offer && {
        name: offer.tool.name,
        title: titleOf(offer.tool),
        input: JSON.stringify(data.input ?? {}),
        contributor: { kind: "client", clientId: offer.client.clientId },
      }
    );
  },
  plan({ host, caller, card }, { name, input }) {
    const { tool, client } = requireOffer(sessionOf(host, caller()), name);
    const use: ToolUse = {
      id: card.id,
      // Not the bare name, so that allowing it allows no runtime's tool of the same name.
      name: `the client tool ${name}`,
      title: titleOf(tool),
      input,
      effect: { kind: tool.annotations?.readOnlyHint === true ? "read" : "other" },
    };
    return {
      guard() {
        const session = sessionOf(host, caller());
        const verdict = judge(host, session, use);
        if (verdict === "refuse") throw invalid(`This session is read-only, and ${name} may change things.`);
        if (verdict === "allow") return undefined;
        return {
          title: use.title,
          details: `Run ${name} in ${headline(client.displayName ?? "") || "the client that offers it"}`,
          wider: [sessionChoice(host, session.id, allowanceFor(session, use))],
        };
      },
      // The client starts as soon as it sees that the call is running.
      act: () => ({}),
    };
  },
  async follow({ host, caller, card }) {
    const { sessionId } = caller();
    const { ok, text } = await host.clientTools.outcomeOf(card);
    if (!ok) throw invalid(text);
    return firstPage(host, sessionId, text);
  },
});

const titleOf = ({ name, title = "" }: ToolInfo): string => headline(title) || name;
