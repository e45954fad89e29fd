import { randomUUID } from "node:crypto";
import { AUTOMATIONS_CHANNEL, taskOfRun } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { catchInterrupt, follow, type FollowOptions, RECENT_TURNS } from "../follow.ts";
import { commandLine } from "../format.ts";
import { note, print, printJson } from "../output.ts";
import { withSchedule } from "../schedules/find.ts";

export function main(options: FollowOptions & { wait?: boolean }, spelling: string): Promise<number | void> {
  return withSchedule(options, spelling, async (client, { resource: automation }) => {
    const params = { channel: AUTOMATIONS_CHANNEL, automation, requestId: randomUUID() };
    const run = await client.subscribe("automationRun", (await client.request("runAutomation", params)).resource);
    await run.until(({ lifecycle }) => lifecycle.status !== "pending");
    const { lifecycle, primarySession } = run.state;
    const task = taskOfRun(run.uri);
    if (!primarySession || !task) {
      throw new Error(
        `The run did not start. ${lifecycle.status === "failed" ? lifecycle.error.message : "It was cancelled."}`,
      );
    }
    if (options.wait) {
      const { chat: uri } = await client.request("x-hostler/resolveTarget", { target: primarySession });
      const chat = await client.subscribe("chat", uri, RECENT_TURNS);
      return follow(client, { chat, task, interrupt: catchInterrupt() }, options);
    }
    if (options.json) return printJson({ ...run.state, task });
    print(shortId(task));
    if (process.stdout.isTTY) note(`Follow it with \`${commandLine(options, "wait", shortId(task))}\`.`, "dim");
  });
}
