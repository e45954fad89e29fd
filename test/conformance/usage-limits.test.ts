import { expect } from "vitest";
import { replyText, resetTimeOf, turnError } from "../../src/client/index.ts";
import { onEveryAgent } from "../support/conformance.ts";
import { script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("says when a vendor's usage limit resets, and resumes later", async ({ agent, rig, chat, instead }) => {
    const resetsAt = Math.floor(Date.now() / 1000) + 3 * 3600;
    let hasReset = false;
    const prompt = script(() => (hasReset ? { say: "ok" } : { status: 429, resetsAt }));
    if (agent.atUsageLimit !== "namesReset") instead("absent");

    if (agent.atUsageLimit === "waits") {
      await chat.start(prompt);
      const activity = await chat.feed.until(({ activity }) => activity?.startsWith("Waiting") && activity);
      expect(Number(/^Waiting (\d+) s, until /.exec(activity)![1])).toBeGreaterThan(2 * 3600);
      expect((await chat.cancel()).state).toBe("cancelled");
      return;
    }

    const error = turnError(await chat.send(prompt));
    const atReset = await rig.host.run(["resume", "--at-reset", chat.uri]);

    expect(error?.errorType).toBe("rateLimited");
    if (agent.atUsageLimit === "namesReset") {
      expect(resetTimeOf(error)).toBe(new Date(resetsAt * 1000).toISOString());
      expect(atReset).toMatchObject({ code: 0, stdout: expect.stringMatching(/^It will resume at /) });
    } else {
      expect(resetTimeOf(error)).toBeUndefined();
      expect(atReset).toMatchObject({ code: 1, stderr: expect.stringContaining("--after") });
    }
    hasReset = true;
    await rig.host.client.request("x-hostler/resumeLater", { target: chat.uri, at: new Date().toISOString() });
    const resumed = await chat.feed.until(({ turns }) => turns.find(({ state }) => state === "complete"));
    expect(replyText(resumed)).toBe("ok");
  });
});
