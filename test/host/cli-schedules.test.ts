import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AUTOMATIONS_CHANNEL } from "../../src/client/index.ts";
import { Database } from "../../src/store/database.ts";
import { openStore } from "../../src/store/store.ts";
import { hostForTest, Sandbox, type TestHost } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { webhook } from "../support/webhook.ts";

const add = (host: TestHost, ...args: string[]) => host.run(["schedule", "add", "--agent", "demo", ...args]);

test("a schedule is added, run with delegation, changed, paused and removed, and its run is notified", async () => {
  const hook = await webhook();
  const host = await hostForTest({ settings: { notifications: { hook: { url: hook.url } } } });
  const schedule = (...args: string[]) => host.run(["schedule", ...args]);

  const added = await add(
    host,
    "--cron",
    "30 9 1 1 *",
    "--tz",
    "Asia/Tokyo",
    "--name",
    "Review",
    "--allow-delegation",
    "--max-runs",
    "2",
    "Please delegate.",
  );
  expect(added.stdout).toMatch(/^Added "Review" \(\w{8}\)\. Next runs:\n(  \w+ 1 Jan \d{4} 09:30 \S+\n){2}$/);

  expect(await schedule("run", "review", "--wait")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("This came back"),
  });
  expect((await hook.post(0)).body).toMatchObject({ event: "finished", title: "Finished: Review" });
  expect((await schedule("show", "review")).stdout).toMatch(
    /Runs used +0 of 2\n[^]*Delegation +allowed\n[^]* hand +completed/,
  );
  expect((await host.sessions()).map(({ origin }) => origin?.kind).sort()).toEqual(["automation", undefined]);

  const edited = await schedule(
    "edit",
    "review",
    "--cron",
    "0 7 2 1 *",
    "--no-max-runs",
    "--until",
    "2999-06-30",
    "--max-tokens",
    "5k",
    "--json",
  );
  expect(JSON.parse(edited.stdout).definition).toMatchObject({
    message: {
      text: "Please delegate.",
      _meta: { "hostler.terms": { allowDelegation: true, limits: { tokens: 5000 } } },
    },
    session: { provider: "demo" },
    triggers: [{ schedule: { expression: "0 7 2 1 *", timeZone: "Asia/Tokyo" } }],
    disableConditions: [{ kind: "afterDate", date: "2999-06-30T14:59:59.000Z" }],
  });
  await schedule("pause", "review");
  expect((await schedule()).stdout).toMatch(/Review +0 7 2 1 \* \(Asia\/Tokyo\) +paused +completed, /);
  expect((await schedule("resume", "review")).stdout).toMatch(/2 Jan \d{4} 07:00/);

  const mistakes = await Promise.all([
    add(host, "--cron", "every day", "x"),
    add(host, "--cron", "0 9 * * *", "--name", "REVIEW", "x"),
    add(host, "--cron", "0 9 * * *", "--until", "2999-02-30", "x"),
    add(host, "--cron", "@daily", "--until", "2001-01-01", "x"),
    schedule("show", "other"),
  ]);
  expect(mistakes.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual(
    [
      /^1 .*not a cron expression/,
      /^2 .*already a schedule/,
      /^2 .*--until/,
      /^2 .*in the past/,
      /^1 .*no schedule "other"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  await schedule("rm", "review");
  expect(JSON.parse((await schedule("ls", "--json")).stdout)).toEqual([]);
  expect([(await host.sessions()).length, hook.posts.length]).toEqual([2, 1]);
});

test("a missed time runs once, however often the host is killed, and its notifications outlive the host", async () => {
  const hook = await webhook("silence");
  const host = await hostForTest({ settings: { notifications: { hook: { url: hook.url } } } });
  await add(host, "--cron", "0 0 1 1 *", "Please confirm.");
  await host.kill();
  // As if the host had been off for two years.
  const database = new Database(join(host.sandbox.data, "hostler.db"));
  const { automations } = openStore(database);
  const thenMs = Date.now() - 2 * 366 * 86_400_000;
  automations.save({ ...automations.all()[0], cursor: { sinceMs: thenMs, plannedMs: thenMs, done: [] } }, thenMs);
  database.close();

  await host.restart();
  expect((await hook.post(0)).body).toMatchObject({
    event: "needs-input",
    message: expect.stringContaining("echo hello"),
  });
  await host.kill();
  await host.restart();

  expect((await hook.post(1)).body.id).toBe(hook.posts[0].body.id);
  expect((await hook.post(2)).body.event).toBe("failed");
  const { state } = await host.client.subscribe("automation", AUTOMATIONS_CHANNEL);
  expect(state.entries[0].runs).toMatchObject([
    { origin: { catchUp: true }, lifecycle: { error: { errorType: "interrupted" } } },
  ]);
});

test("notify test says how each target fared, and a command gets text as data", async () => {
  const [good, bad] = [await webhook(), await webhook([404])];
  const sandbox = new Sandbox();
  const record = 'cat > input.json; printf %s "$HOSTLER_TITLE" > title; mv title "$HOSTLER_EVENT"';
  const notifications = {
    good: { url: good.url },
    bad: { url: `${bad.url}/s3cret`, on: [] },
    unset: { urlEnv: "NO_SUCH_HOOK", on: [] },
    script: { command: ["sh", "-c", record] },
    failing: { command: ["sh", "-c", "echo no display >&2; exit 3"], on: [] },
    missing: { command: [join(sandbox.root, "none")], on: [] },
  };
  const host = await hostForTest({ sandbox, settings: { notifications } });

  const { code, stdout } = await host.run(["notify", "test", "--json"]);

  expect(code).toBe(1);
  expect(JSON.parse(stdout).map(({ problem }) => problem)).toEqual([
    undefined,
    "The server answered 404. Check the address, token and format.",
    expect.stringMatching(/^NO_SUCH_HOOK is not set/),
    undefined,
    "sh exited with code 3: no display",
    expect.stringContaining("could not be started"),
  ]);
  const title = '$(echo a) `echo b`; 审查 "c"';
  await host.run(["run", "--agent", "demo", title]);
  await expect
    .poll(() => readFileSync(join(sandbox.home, "finished"), "utf8"), { timeout: 30_000 })
    .toBe(`Finished: ${title}`);
  expect(JSON.parse(readFileSync(join(sandbox.home, "input.json"), "utf8"))).toMatchObject({
    title: `Finished: ${title}`,
  });
});

test("run shows when a vendor's limit resets, and how to go on then", async () => {
  const failure = { kind: "rateLimited", message: "No more.", resetsAtMs: Date.now() + 3_600_000 };
  const host = await scriptedHost({ play: ({ context }) => context.emit({ type: "turnEnded", failure }) });

  const { code, stdout, stderr } = await host.run(["run", "--agent", "alpha", "--json", "Work."]);

  expect([code, JSON.parse(stdout).resetsAt]).toEqual([1, new Date(failure.resetsAtMs).toISOString()]);
  const [, command] = /resets at .*\d\d:\d\d.* run `hostler (resume \w+ --at-reset)`/.exec(stderr)!;
  expect((await host.run(command.split(" "))).stdout).toMatch(/^It will resume at /);
});
