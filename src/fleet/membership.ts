// The terms on which a host belongs to a fleet, and the checks that they pass before anything is changed.
import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { existingFolder, projectOf } from "../host/folders.ts";
import { errnoOf, invalid, messageOf } from "../protocol/errors.ts";
import type { PermissionLevel } from "../protocol/extensions.ts";
import type { FleetTerms } from "../protocol/requests/fleet.ts";
import { type Address, openLine } from "./carrier/line.ts";
import { checkName, MAIL_STREAM } from "./carrier/names.ts";

export interface Membership extends FleetTerms {
  /** Real paths, each the root of a project. */
  offers: string[];
  labels: string[];
  level: PermissionLevel;
}

export function membershipOf(terms: FleetTerms): Membership {
  const { credsFile, caFile, offers = [], labels = [], level = "ask" } = terms;
  return {
    url: serverUrl(terms.url),
    name: checkName(terms.name, "A machine's name"),
    credsFile,
    caFile,
    offers: [...new Set(offers.map(wholeProject))],
    labels: [...new Set(labels.map((label) => checkName(label, "A label")))],
    level,
  };
}

export const addressOf = ({ url, name, credsFile, caFile }: Membership): Address => ({
  url,
  machine: name,
  credsFile,
  caFile,
});

/** Connects once. `isNew` means that no host should be at work under the name yet. */
export async function tryAddress(address: Address, isNew: boolean): Promise<void> {
  for (const file of [address.credsFile, address.caFile]) if (file !== undefined) await checkFile(file);
  const line = await openLine(address).catch((error: unknown) => {
    throw invalid(`Cannot join ${address.url}. ${explainFailure(error, address)}`);
  });
  try {
    const mailbox = await line.js.consumers.get(MAIL_STREAM, address.machine);
    if (isNew && (await mailbox.info()).num_waiting > 0) {
      throw invalid(`Another host is connected as ${address.machine}. Choose another name, or have that one leave.`);
    }
  } finally {
    await line.nats.close();
  }
}

/** The client's own words for what went wrong, with the likely cure. */
export function explainFailure(error: unknown, { machine, credsFile }: Address): string {
  const said = messageOf(error).replace(/\.$/, "");
  const cures: [RegExp, string][] = [
    [/permissions violation/i, `That key may not speak as ${machine}. Check --name and --creds.`],
    [/authoriz|authentic/i, credsFile ? "The server does not know that key." : "Give its key with --creds."],
    [/nkeys|seed|parse cred|character/i, `${credsFile} must hold an NKey seed or NATS credentials.`],
    [/altnames/i, "Use a name that the server's certificate has."],
    [/certificate/i, "Give the certificate that signed the server's with --ca."],
    [/support 'tls'|'tls'/i, "The server has no TLS. Give it a certificate, or use nats:// without --ca."],
    [/jetstream|no responders/i, "Turn JetStream on in the server's configuration."],
  ];
  const cure = cures.find(([pattern]) => pattern.test(said))?.[1];
  return `${cure ?? "Check the address, and that nats-server runs there."} (${said})`;
}

/** The text is never quoted, since it may hold a password. */
function serverUrl(text: string): string {
  const spelling = text.includes("://") ? text.trim() : `nats://${text.trim()}`;
  const url = URL.canParse(spelling) ? new URL(spelling) : undefined;
  if (url?.username || url?.password) throw invalid("The URL must hold no user or password. Give a key with --creds.");
  if (url?.hostname && /^(nats|tls):$/.test(url.protocol)) return `${url.protocol}//${url.host}`;
  throw invalid("The server's URL has the form tls://nats.example.com:4222, or nats://… without TLS.");
}

/** Offering a part would in effect offer the whole, since a worktree holds all of it. */
function wholeProject(spelling: string): string {
  const folder = existingFolder(spelling);
  const project = projectOf(folder);
  if (project === folder) return project;
  throw invalid(`${folder} is a part of the project ${project}, which can be offered only as a whole.`);
}

/** What is given in place of a path may be the key itself, so it is not quoted either. */
async function checkFile(file: string): Promise<void> {
  if (!isAbsolute(file) || /S[A-Z2-7]{57}|-----/.test(file)) {
    throw invalid("--creds and --ca take the full path of a file, not what it holds.");
  }
  await readFile(file).catch((error: unknown) => {
    throw invalid(`Cannot read ${file} (${errnoOf(error)}).`);
  });
}
