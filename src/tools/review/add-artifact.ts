import { randomUUID } from "node:crypto";
import * as z from "zod";
import { type Artifact, ARTIFACT_TYPES, artifactsOf, setArtifacts } from "../../host/review/artifacts.ts";
import { invalid } from "../../protocol/errors.ts";
import { isUri, title, withoutBlanks } from "../input.ts";
import { fits } from "../result-size.ts";
import { defineTool } from "../tool.ts";

const SESSION_SCHEMES = /^(agent-host-session|ahp-session|ahp-chat):/i;

const address = z.string().trim().max(2000);

const item = z.strictObject({
  type: z.enum(ARTIFACT_TYPES),
  label: title,
  isArtifact: z.boolean().describe("True if this session made it, false for a reference."),
  link: address.optional().describe("The web address of a pull request, issue, commit or website."),
  uri: address.optional().describe("The URI of a file or resource."),
  commitHash: z.string().max(64).optional().describe("Needed for a commit."),
});

type Item = z.infer<typeof item>;

export const addArtifact = defineTool({
  name: "add_artifact_or_reference",
  title: "Add artifacts or references",
  description:
    "Show the user, beside the chat, something that you made (a pull request, a report) or that they should look at. " +
    "Not for ordinary edits.",
  input: z.strictObject({ items: z.array(z.preprocess(withoutBlanks, item)).min(1).max(50) }),
  plan: ({ host, caller }, { items }) => ({
    act() {
      const { sessionId, uri: chat } = caller();
      const artifacts = [...artifactsOf(host, sessionId)];
      const results = items.map((each) => record(artifacts, { id: randomUUID(), ...checked(each), chat }));
      // The list is in every entry of the list of sessions, and must be readable in one result.
      if (!fits(artifacts)) throw invalid("The session's list of artifacts and references is full. Remove some.");
      setArtifacts(host, sessionId, artifacts);
      return { data: { results } };
    },
  }),
});

/** One address has one entry, and an artifact takes the place of a reference to the same thing. */
function record(artifacts: Artifact[], entry: Artifact): { id: string; outcome: string } {
  const index = artifacts.findIndex(({ link, uri }) => (link ?? uri) === (entry.link ?? entry.uri));
  const old = artifacts[index];
  if (!old) {
    artifacts.push(entry);
    return { id: entry.id, outcome: "added" };
  }
  if (old.isArtifact || !entry.isArtifact) return { id: old.id, outcome: "alreadyRecorded" };
  artifacts[index] = { ...entry, id: old.id };
  return { id: old.id, outcome: "promoted" };
}

/** Keeps only the fields that its type has. */
function checked({ link = "", uri = "", commitHash, ...common }: Item): Omit<Artifact, "id" | "chat"> {
  const { type } = common;
  if (SESSION_SCHEMES.test(link) || SESSION_SCHEMES.test(uri)) {
    throw invalid("Sessions and chats are not artifacts or references. Put the link in your reply instead.");
  }
  if (type === "file" || type === "resource") {
    if (!isUri(uri)) throw invalid(`The type ${type} needs a uri with a scheme, such as file:///home/me/report.md.`);
    return { ...common, uri };
  }
  // A client hands a link to the system to open, where any other scheme could start a program.
  if (!/^https?:\/\//i.test(link) || !isUri(link)) throw invalid(`The type ${type} needs an http or https link.`);
  if (type === "website") return { ...common, link };
  if (type !== "commit") return { ...common, link, isGitHub: /(^|\.)github\.com$/.test(new URL(link).hostname) };
  if (!commitHash) throw invalid("The type commit needs a commitHash.");
  return { ...common, link, commitHash };
}
