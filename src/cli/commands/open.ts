// `hostler` with no command.
import { dataFolder } from "../../config/folders.ts";
import { PAIRING_CODE_MINUTES } from "../../protocol/limits.ts";
import { isOverSsh, openInBrowser } from "../browser.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, print } from "../output.ts";
import { signInLink } from "../../client/sign-in-link.ts";
import { showStatus } from "./status.ts";

export function main(options: HostOptions): Promise<void> {
  return withHost(options, async (client) => {
    await showStatus(client, options);
    const { code, url } = await client.request("x-hostler/pair", { local: true });
    const link = signInLink(options.url ?? url, code);
    const opened = await openInBrowser(link, dataFolder(options.data, process.env));
    const lead = opened ? "Opening your browser. If no page appears, use" : "For the web UI, open";
    print(`\n${lead} this link. It works once, within ${PAIRING_CODE_MINUTES} minutes:\n  ${link}`);
    if (isOverSsh(process.env) && !options.url) {
      const { hostname, port } = new URL(url);
      print(`From your own machine, forward the port first:\n  ssh -L ${port}:${hostname}:${port} THIS_MACHINE`);
    }
    note('\nTry `hostler run --agent demo "hello"`, or see `hostler --help`.', "dim");
  });
}
