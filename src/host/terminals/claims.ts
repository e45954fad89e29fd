// Who holds a terminal.
import { invalid } from "../../protocol/errors.ts";
import type { TerminalClaim } from "../../protocol/reducers/terminal.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { chatAt, sessionAt } from "../targets.ts";

/** Absent for a client's claim. Throws if a session's claim names what does not exist. */
export function claimingChat(host: Host, claim: TerminalClaim): Chat | undefined {
  if (claim.kind === "client") return undefined;
  const session = sessionAt(host, claim.session);
  const chat = chatAt(host, claim.chat);
  if (chat.sessionId !== session.id) throw invalid(`The chat ${claim.chat} is not in the session ${claim.session}.`);
  return chat;
}

export const hasHolderLeft = (host: Host, claim: TerminalClaim): boolean =>
  claim.kind === "client" && !host.options.audience.isConnected(claim.clientId);

/** Any client may act for a session, or take over from a client that has left. */
export function refuseNonHolder(host: Host, claim: TerminalClaim, clientId: string): void {
  if (claim.kind === "client" && claim.clientId !== clientId && !hasHolderLeft(host, claim)) {
    throw invalid("Another client holds this terminal. Only that client can pass it on, until it disconnects.");
  }
}
