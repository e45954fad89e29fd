// Each runtime's transcripts, damaged, imported, lengthened and imported again.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { claudeCli } from "../../../src/agents/claude/own-cli.ts";
import { codexCli } from "../../../src/agents/codex/own-cli.ts";
import { copilotCli } from "../../../src/agents/copilot/own-cli.ts";
import { writeFile } from "../../support/host/sandbox.ts";
import { isConfined } from "../confinement.ts";
import { asBytes, sample, sometimesMutated } from "../inputs.ts";
import { Rig } from "../rig.ts";
import type { Round } from "../round.ts";
import { TRANSCRIPTS } from "../seeds/transcripts.ts";
import { checkChat } from "../well-formed.ts";

const FILES = 15;

export async function imports(round: Round): Promise<void> {
  const rig = await new Rig(round, ({ sandbox: { env } }) => ({
    claude: { ownCli: async () => claudeCli({ env }) },
    codex: { ownCli: async () => codexCli({ env }) },
    copilotcli: { ownCli: async () => copilotCli({ env }) },
  })).start();

  for (const [provider, { file: pathOf, records }] of Object.entries(TRANSCRIPTS)) {
    const line = (...choices: object[]) => asBytes(sometimesMutated(fc.constantFrom(...choices), 1)).filter(isConfined);
    const more = fc.array(line(...records), { maxLength: 20, size: "max" });
    const opening = fc.tuple(line(records[0]), line(records[1]), more).map((lines) => lines.flat());

    for (const [index, parts] of sample(fc.tuple(opening, more), round.seed, FILES).entries()) {
      const file = join(rig.sandbox.home, pathOf(String(index).padStart(36, "0")));
      writeFile(file, "");
      for (const lines of parts) {
        round.trying(parts.flat().map(String));
        for (const each of lines) appendFileSync(file, Buffer.concat([rig.filled(each), Buffer.from("\n")]));
        const before = rig.stored();
        rig.frames = [];
        const { result } = await rig.call("x-hostler/import", { provider, file });
        round.count(result ? `accepted ${provider}` : "refused");
        if (result) await checkChat(round, rig, (await rig.state(result.session)).defaultChat);
        else round.check(rig.changedSince(before).length === 0, "An import was refused, and changed something.");
      }
    }
  }
  await (await rig.start()).result("x-hostler/importable", {});
  await rig.result("x-hostler/search", { query: "Look" });
}
