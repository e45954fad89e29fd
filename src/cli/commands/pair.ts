import { styleText } from "node:util";
import { renderUnicodeCompact } from "uqr";
import { isLoopbackUrl } from "../../config/loopback.ts";
import { PAIRING_CODE_MINUTES } from "../../protocol/limits.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { print, printJson } from "../output.ts";
import { signInLink } from "../../client/sign-in-link.ts";

const TERMS = `It works once, within ${PAIRING_CODE_MINUTES} minutes, and gives full control of your agents.`;

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const { code, expiresAt, url, publicUrl } = await client.request("x-hostler/pair");
    const address = publicUrl ?? options.url ?? url;
    const link = signInLink(address, code);
    const isReachable = publicUrl !== undefined || (options.url !== undefined && !isLoopbackUrl(options.url));
    if (options.json) return printJson({ link, expiresAt, loopbackOnly: !isReachable });
    if (!isReachable) return print(loopbackAdvice(link));
    printQrCode(link);
    print(`Scan the code, or open ${link}\n${TERMS}\n\`hostler token\` lists devices, and revokes them.`);
  });
}

function printQrCode(text: string): void {
  const { stdout } = process;
  for (const row of renderUnicodeCompact(text, { border: 2 }).split("\n")) {
    // The light squares are the ones drawn, so on a light background the code would be inverted.
    const hasColors = stdout.isTTY && stdout.hasColors();
    stdout.write(`${hasColors ? styleText(["whiteBright", "bgBlack"], row, { validateStream: false }) : row}\n`);
  }
}

const loopbackAdvice = (link: string): string =>
  `The host has no address that a phone can reach, so there is no code to scan. To give it one:

  1. Put a TLS proxy in front, such as \`tailscale serve --bg ${new URL(link).port}\`.
  2. Set "publicUrl" in config.jsonc to the proxy's https:// address.
  3. Run \`hostler pair\` again.

docs/remote.md has other ways. On this machine, or through an SSH tunnel, open
  ${link}
${TERMS}`;
