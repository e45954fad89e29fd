import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { AccessRequests } from "../../protocol/requests/access.ts";
import type { Handlers } from "./handlers.ts";

export const ACCESS_HANDLERS: Handlers<keyof AccessRequests> = {
  "x-hostler/pair": ({ local = false }, { gate, status, publicUrl }) => ({
    ...gate.devices.newCode(local),
    url: status().url,
    publicUrl: publicUrl(),
  }),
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
