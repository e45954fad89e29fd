// Which tools a session's clients offer.
import { invalid } from "../../protocol/errors.ts";
import type { ActiveClient, ToolInfo } from "../../protocol/state.ts";
import type { Session } from "../../store/records.ts";

export interface Offer {
  client: ActiveClient;
  tool: ToolInfo;
}

/** Of clients that offer one name, the last to come wins: a reloaded window's old self lingers for a while. */
export function offeredTools({ state }: Session): Offer[] {
  const offers = state.activeClients.flatMap((client) => client.tools.map((tool) => ({ client, tool })));
  return [...new Map(offers.map((offer) => [offer.tool.name, offer])).values()];
}

export const findOffer = (session: Session, name: string): Offer | undefined =>
  offeredTools(session).find(({ tool }) => tool.name === name);

export function requireOffer(session: Session, name: string): Offer {
  const offer = findOffer(session, name);
  if (!offer) throw invalid(`No client offers a tool named ${name} now. list_client_tools gives those on offer.`);
  return offer;
}
