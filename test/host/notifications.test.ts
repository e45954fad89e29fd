import { rmSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parseSettings } from "../../src/config/parse-settings.ts";
import { clockedHost, HOUR, MINUTE } from "../support/host/clocked-host.ts";
import { webhook } from "../support/webhook.ts";

async function notifying(answers: Parameters<typeof webhook> = [], play?: () => void) {
  const hook = await webhook(...answers);
  const host = await clockedHost({ settings: { notifications: { hook: { url: `${hook.url}/s3cret` } } }, play });
  const warned = (count: number) =>
    vi.waitUntil(() => host.warnings.length === count, { timeout: 30_000, interval: 2 });
  /** A target gets its notifications in order, so all that came before this one is all that there was. */
  async function titlesSoFar(): Promise<string[]> {
    await host.send("Marker");
    host.turns.at(-1).end();
    const titles: string[] = [];
    while (titles.at(-1) !== "Finished: Marker") titles.push((await hook.post(titles.length)).body.title);
    return titles.slice(0, -1);
  }
  return { hook, host, warned, titlesSoFar };
}

describe("what is sent", () => {
  test("each need once, and one ending for a whole task", async () => {
    const { hook, host, titlesSoFar } = await notifying([], () => {});
    const { session, chat } = await host.send("Review it");
    await host.request("x-hostler/extendTask", { target: chat, allowDelegation: true });
    await host.turns[0].call("create_session", { prompt: "Look closer" });
    host.turns[0].end("Handed on.");
    await host.pass(1);

    void host.turns[1].context.askPerson([{ id: "q", kind: "text", message: "Which file?" }]);
    expect((await hook.post(0)).body.message).toMatch(/^Which file\?\n\nReply with: hostler wait \w{8}$/);
    host.turns[1].spend(5);
    host.turns[2].end("My child needs you.");
    await host.pass(1);
    host.turns[1].fail("Broke.");
    await host.pass(1);
    host.turns[3].end("It has two faults.");
    const { body } = await hook.post(1);
    host.turns[3].spend(5);

    expect(body).toMatchObject({ event: "finished", session, chat, agent: "alpha", folder: host.folder });
    expect(body.message).toMatch(/^It has two faults\./);
    expect(await titlesSoFar()).toEqual(["Needs you: Look closer", "Finished: Review it"]);
  });

  test("a failure, a task's limit and a vendor's, but nothing for what a person cancels", async () => {
    const { hook, host, titlesSoFar } = await notifying([], () => {});
    await host.send("Fails");
    host.turns[0].fail("Out of disk.");
    await hook.post(0);
    const capped = await host.send("Capped");
    await host.request("x-hostler/extendTask", { target: capped.chat, limits: { tokens: 10 } });
    host.turns[1].spend(20);
    await host.pass(10_000);
    await host.send("Vendor");
    const failure = { kind: "rateLimited", message: "No more.", resetsAtMs: host.now() + HOUR };
    host.turns[2].context.emit({ type: "turnEnded", failure });
    await host.request("x-hostler/stopTask", { target: (await host.send("Cancelled")).chat });

    expect(await titlesSoFar()).toEqual(["Failed: Fails", "Limit reached: Capped", "Limit reached: Vendor"]);
    expect(hook.posts[2].body).toMatchObject({
      resetsAt: new Date(failure.resetsAtMs).toISOString(),
      message: expect.stringContaining("--at-reset"),
    });
  });

  test("a turn that a stop cut off, and a scheduled run that could not start", async () => {
    const { hook, host } = await notifying([], () => {});
    const entry = await host.schedule("0 9 * * *");
    await host.send("Cut off");
    await host.restart();
    expect((await hook.post(0)).body).toMatchObject({ event: "failed", title: "Failed: Cut off" });

    rmSync(host.folder, { recursive: true });
    await host.restart(HOUR);

    const post = await vi.waitUntil(() => hook.posts.find(({ body }) => body.schedule === entry().resource), 30_000);
    expect(post.body).toMatchObject({ event: "failed", message: expect.stringContaining("does not exist") });
  });
});

test("text stays text in each format, and a target gets only what it asks for", async () => {
  const [ntfy, slack, brief] = [await webhook(), await webhook(), await webhook()];
  const notifications = {
    ntfy: { urlEnv: "TOPIC", tokenEnv: "TOKEN", format: "ntfy" },
    slack: { url: slack.url, format: "slack" },
    brief: { url: brief.url.replace("//", "//me:p%40ss@"), on: ["failed"], details: false },
  };
  const env = { TOPIC: `${ntfy.url}/push/alerts\n`, TOKEN: "tk_1" };
  const host = await clockedHost({ settings: { notifications }, env, play() {} });
  await host.send("审查 <!channel> & <@U1>");
  host.turns[0].end(`<https://x.invalid|see>\r\nX-Priority: 5\u001b[2J\0${"长".repeat(5000)}`);
  await host.send("Second");
  host.turns[1].fail("Private.");

  const { url, headers, body } = await ntfy.post(0);
  expect([url, headers.authorization, headers["x-priority"]]).toEqual(["/push/", "Bearer tk_1", undefined]);
  expect(body).toMatchObject({ topic: "alerts", title: "Finished: 审查 <!channel> & <@U1>", priority: 3 });
  expect(Buffer.byteLength(body.message)).toBeLessThan(4096);
  expect((await slack.post(0)).body).toMatchObject({
    mrkdwn: false,
    text: expect.stringContaining(
      "审查 &lt;!channel&gt; &amp; &lt;@U1&gt;\n&lt;https://x.invalid|see&gt;\nX-Priority: 5[2J长",
    ),
  });
  expect(await brief.post(0)).toMatchObject({
    headers: { authorization: `Basic ${btoa("me:p@ss")}` },
    body: { title: "Failed: Second", message: expect.stringMatching(/^Try again with/) },
  });
});

describe("delivery", () => {
  test("waits as long as the server asks, gives up on silence, and holds up no turn", async () => {
    const { hook, host, warned } = await notifying([[429, { "retry-after": "90" }], "silence"]);
    await host.send("First");
    await warned(1);

    await host.pass(89_000);
    const { chat } = await host.send("Second");
    expect([hook.posts.length, host.state(chat).turns[0].state]).toEqual([1, "complete"]);
    await host.pass(1000);
    await hook.post(1);
    await host.pass(20_000);
    await warned(2);
    await host.pass(15_000);

    expect((await hook.post(2)).body).toEqual(hook.posts[0].body);
    expect((await hook.post(3)).body.title).toBe("Finished: Second");
  });

  test("is tried six times, also across a restart, and the log has neither address nor text", async () => {
    const { host, warned, titlesSoFar } = await notifying(Array(6).fill([503]));
    await host.send("Private");

    for (const [index, seconds] of [2, 15, 60, 300, 1800].entries()) {
      await warned(index + 1);
      await (index === 2 ? host.restart(MINUTE) : host.pass(seconds * 1000));
    }
    await warned(6);

    expect(await titlesSoFar()).toEqual(Array(6).fill("Finished: Private"));
    expect(JSON.stringify(host.warnings)).not.toMatch(/s3cret|Private/);
  });

  test.each([403, 302])("is not tried again after a %i", async (status) => {
    const { host, warned, titlesSoFar } = await notifying([[status, { location: "/elsewhere" }]]);
    await host.send("Once");
    await warned(1);

    expect(await titlesSoFar()).toEqual(["Finished: Once"]);
  });

  test("ends when the session is deleted", async () => {
    const { host, warned, titlesSoFar } = await notifying([[500]]);
    const { session } = await host.send("Deleted");
    await warned(1);

    await host.request("disposeSession", { channel: session });
    await host.pass(2000);

    expect(await titlesSoFar()).toEqual(["Finished: Deleted"]);
  });
});

test.each([
  [{}, /"notifications.a" is wrong: give exactly one of url, urlEnv and command/],
  [{ url: "ntfy.sh/x" }, /must be a URL/],
  [{ urlEnv: "https://ntfy.sh/x" }, /name of an environment variable/],
  [{ command: "notify-send hello" }, /must be a list/],
  [{ command: ["x"], on: ["done"] }, /must be one of needs-input, finished, failed, limit/],
  [{ comand: ["x"] }, /Did you mean "command"/],
])("the target %j is a mistake in the settings", (target, complaint) => {
  expect(() => parseSettings(JSON.stringify({ notifications: { a: target } }), "config.jsonc")).toThrow(complaint);
});
