import { ErrorCode, ProtocolError } from "./errors.ts";

/** Newest first. The three are one contract on the wire; 0.10.0 is a number that only VS Code has shipped. */
export const PROTOCOL_VERSIONS = ["1.0.0", "0.10.0", "0.9.0"];

/** The version that this host implements if it is offered, or else the highest offered one that is compatible. */
export function negotiateVersion(offered: string[]): string {
  if (offered.includes("1.0.0")) return "1.0.0";
  const compatible = offered.filter((version) => /^(1\.\d+\.\d+|0\.10\.0|0\.9\.\d+)$/.test(version));
  const [highest] = compatible.toSorted((a, b) => compareVersions(b, a));
  if (highest) return highest;
  throw new ProtocolError(
    ErrorCode.unsupportedProtocolVersion,
    `This host speaks AHP ${PROTOCOL_VERSIONS.join(", ")}.`,
    { supportedVersions: PROTOCOL_VERSIONS },
  );
}

function compareVersions(a: string, b: string): number {
  const others = b.split(".").map(Number);
  return (
    a
      .split(".")
      .map((part, index) => Number(part) - (others[index] ?? 0))
      .find(Boolean) ?? 0
  );
}
