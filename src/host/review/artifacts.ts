// What a session's agent has made or found that is worth opening. The list travels in `_meta`, where VS Code looks for it.
import type { SessionId } from "../../protocol/identity.ts";
import type { Host } from "../host.ts";
import { setSessionMeta } from "../labels.ts";

const ARTIFACTS_KEY = "agentHost/sessionArtifacts";

export const ARTIFACT_TYPES = ["pullRequest", "issue", "commit", "website", "file", "resource"] as const;

export interface Artifact {
  id: string;
  type: (typeof ARTIFACT_TYPES)[number];
  label: string;
  /** False for a reference: something that the session found, and did not make. */
  isArtifact: boolean;
  /** Either this, which is a web address, or `uri`. */
  link?: string;
  uri?: string;
  commitHash?: string;
  /** Of a pull request or issue. */
  isGitHub?: boolean;
  /** The chat that recorded it. */
  chat: string;
}

export function artifactsOf(host: Host, session: SessionId): Artifact[] {
  return (host.ledger.session(session).state._meta?.[ARTIFACTS_KEY] as Artifact[] | undefined) ?? [];
}

export function setArtifacts(host: Host, session: SessionId, artifacts: Artifact[]): void {
  setSessionMeta(host, session, ARTIFACTS_KEY, artifacts.length > 0 ? artifacts : undefined);
}
