import { sameJson } from "../../protocol/json.ts";
import { readPrompt } from "../input.ts";
import { type DefinitionOptions, revise } from "../schedules/definition.ts";
import { reportSchedule } from "../schedules/describe.ts";
import { changeSchedule, refuseTakenName, withSchedule } from "../schedules/find.ts";

export async function main(options: DefinitionOptions, spelling: string, words: string[]): Promise<void> {
  const prompt = words.length > 0 ? await readPrompt(words) : undefined;
  return withSchedule(options, spelling, async (client, entry) => {
    await refuseTakenName(client, options.name, entry.resource);
    const old = new Map(Object.entries(entry.definition));
    // Only what differs is sent, so that it undoes nobody else's edit.
    const changes = Object.entries(await revise(client, entry.definition, options, prompt)).filter(
      ([field, value]) => !sameJson(value, old.get(field)),
    );
    const changed = await changeSchedule(client, entry, Object.fromEntries(changes));
    await reportSchedule(
      client,
      changes.length > 0 ? "Changed" : "There was nothing to change in",
      changed,
      options.json,
    );
  });
}
