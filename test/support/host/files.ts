// A host with one session, and a client for its files.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { puppetHost } from "./puppet.ts";
import { writeFile } from "./sandbox.ts";

export const uriOf = (...steps: string[]): string => pathToFileURL(join(...steps)).href;

/** `folder` is the session's and holds `files`. `outside` is no session's, and holds secret.txt. */
export async function hostWithFiles(files: Record<string, string> = {}) {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const [folder, outside] = [rig.sandbox.folder(), rig.sandbox.folder("outside")];
  for (const [name, text] of Object.entries(files)) writeFile(join(folder, name), text);
  writeFile(join(outside, "secret.txt"), "secret");
  const { session } = await rig.open(wire, { workingDirectories: [uriOf(folder)] });
  return {
    rig,
    wire,
    session,
    folder,
    outside,
    at: (name: string) => uriOf(folder, name),
    /** Undefined if the request succeeds. */
    codeOf: async (method: string, params: object) => (await wire.call(method, params)).error?.code,
  };
}
