import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { AccessRequests } from "../../protocol/requests/access.ts";
import type { Handlers } from "./handlers.ts";

export const ACCESS_HANDLERS: Handlers<keyof AccessRequests> = {
  "x-hostler/pair"({ local = false }, { gate, status, remoteUrl }) {
    const { code, expiresAt } = gate.devices.newCode(local);
    // In the fragment, the code reaches no proxy's log.
    const linkTo = (url: string) => `${new URL(url.replace(/^ws/, "http")).origin}/#pair=${code}`;
    const remote = remoteUrl();
    return { code, expiresAt, links: { local: linkTo(status().url), remote: remote && linkTo(remote) } };
  },
  "x-hostler/devices"({ revoke }, { gate }) {
    if (revoke) gate.revoke(revoke);
    return { devices: gate.devices.list() };
  },
  "x-hostler/rotateToken"(_, { gate, principal }) {
    if (principal.kind !== "person" || principal.device !== undefined) {
      throw new ProtocolError(ErrorCode.permissionDenied, "Only the owner's token can replace itself.");
    }
    return { token: gate.rotate() };
  },
};
