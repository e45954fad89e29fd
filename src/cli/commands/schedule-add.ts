import { randomUUID } from "node:crypto";
import { oneLine } from "../../client/harmless.ts";
import { type AutomationDefinition, AUTOMATIONS_CHANNEL, automationUri } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { withHost } from "../connection.ts";
import { commandLine } from "../format.ts";
import { readPrompt } from "../input.ts";
import { note, shorten } from "../output.ts";
import { type DefinitionOptions, revise } from "../schedules/definition.ts";
import { reportSchedule } from "../schedules/describe.ts";
import { findSchedule, refuseTakenName } from "../schedules/find.ts";
import { warnOfSettingsMistake } from "../settings-mistake.ts";

const NAME_LENGTH = 40;

export async function main(options: DefinitionOptions & { paused?: boolean }, words: string[]): Promise<void> {
  const text = await readPrompt(words);
  const blank: AutomationDefinition = {
    title: shorten(oneLine(text), NAME_LENGTH),
    message: { text, origin: { kind: "automation" } },
    session: {},
    enabled: !options.paused,
    triggers: [],
  };
  return withHost(options, async (client) => {
    await warnOfSettingsMistake(client);
    await refuseTakenName(client, options.name);
    const resource = automationUri(randomUUID());
    const definition = await revise(client, blank, options, text);
    await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/createRequested", resource, definition });
    await reportSchedule(client, "Added", await findSchedule(client, resource), options.json);
    if (options.json) return;
    if (!options.permissions) {
      note("A run will wait for you before it writes or runs a command. --permissions changes that.", "yellow");
    }
    const trial = commandLine(options, "schedule", "run", "--wait", shortId(resource));
    note(`It runs while the host does. Try it now with \`${trial}\`.`, "dim");
  });
}
