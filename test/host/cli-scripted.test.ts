// The commands against an agent that does what the demo cannot: ask, fail, misbehave, and delegate without waiting.
import { expect, test } from "vitest";
import { hostPlaying } from "../support/host/player.ts";

const QUESTIONS = [
  {
    id: "colour",
    kind: "single-select",
    message: "Which colour?",
    required: true,
    options: ["Red", "Blue"].map((label) => ({ id: label.toLowerCase(), label })),
  },
  { id: "when", kind: "text", message: "By when?" },
];

const asking = async ({ askPerson }) => JSON.stringify((await askPerson(QUESTIONS)) ?? "declined");

test("questions are asked at the terminal until each answer fits", async () => {
  const terminal = (await hostPlaying(asking)).terminal("hostler run go");
  await terminal.shows(/Which colour\?\n +1\. Red\n +2\. Blue\nAnswer/);
  terminal.type("3\r");
  await terminal.shows(/not an option[^]*Answer/);
  terminal.type("2\r");
  await terminal.shows(/By when\?\nAnswer/);
  terminal.type("Friday\r");
  await terminal.shows(/\{"colour":\["Blue"\],"when":\["Friday"\]\}/);
  expect(await terminal.exited).toBe(0);
});

test.each([
  [["red", ""], '{"colour":["Red"]}\n'],
  [["--decline"], '"declined"\n'],
])("with no terminal, `answer` with %j settles them", async (words, stdout) => {
  const host = await hostPlaying(asking);
  const run = host.spawn(["run", "go"]);
  const [, target] = await run.printed(/By when\?[^]*hostler answer (\w+) ANSWER ANSWER/);
  expect(await host.run(["answer", target, "red"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/2 answers/),
  });
  expect((await host.run(["answer", target, ...words])).code).toBe(0);
  expect(await run.finished).toMatchObject({ code: 0, stdout });
});

test("a failed turn keeps its text, and ends in one line and exit code 1", async () => {
  const host = await hostPlaying(async ({ say }) => {
    say("So far so good");
    throw new Error("no credits\nleft");
  });
  expect(await host.run(["run", "go"])).toEqual({
    code: 1,
    stdout: "So far so good\n",
    stderr: expect.stringMatching(/^hostler: no credits left.*\n$/),
  });
  expect(JSON.parse((await host.run(["run", "--json", "go"])).stdout)).toMatchObject({ outcome: "failed" });
});

test("escape sequences in replies, commands and titles never come out raw", async () => {
  const hostile = "a\x1b]0;title\x07\x1b[2J\x9b1m\rb\u202e";
  const host = await hostPlaying(async ({ command }) => (await command(hostile), hostile));
  const run = host.spawn(["run", hostile]);
  const [, id] = await run.printed(/hostler approve (\w+)/);
  const results = [await host.run(["approve", id]), await run.finished];
  const readers = [
    ["ls"],
    ["tree"],
    ["show"],
    ["export"],
    ["search", "title"],
    ["usage", "--by", "tree"],
    ["wait", id],
  ];
  results.push(await host.run(["show", "title"]), await host.run(["__complete", "show", ""]));
  for (const args of [...readers, ...readers.map((each) => [...each, "--json"])]) results.push(await host.run(args));

  for (const { stdout, stderr } of results) expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  expect(results[1].stdout).toContain("␛[2J");
  expect(JSON.parse(results.at(-1).stdout).reply).toBe(hostile);
});

test("where two calls wait, `approve` does not guess", async () => {
  const host = await hostPlaying(async ({ command }) => JSON.stringify(await Promise.all(["one", "two"].map(command))));
  const run = host.spawn(["run", "go"]);
  const [, id] = await run.printed(/hostler approve \w+[^]*hostler approve (\w+)/);
  expect(await host.run(["approve", id])).toMatchObject({ code: 2, stderr: expect.stringMatching(/--all.*one.*two/) });
  expect((await host.run(["approve", id, "--all"])).code).toBe(0);
  expect((await run.finished).stdout).toBe('[{"allowed":true},{"allowed":true}]\n');
});

test("`run` asks for a descendant, and stays for the turn in which its parent hears back", async () => {
  let parent;
  const host = await hostPlaying(async ({ text, credential, callTool, command }) => {
    if (text === "lead") {
      parent = credential.token;
      await callTool({ name: "create_session", input: { prompt: "child work", title: "Helper" } });
      return "Handed over.";
    }
    if (credential.token === parent) return text.includes("Child done") ? "Heard back." : "Noted.";
    await command("make");
    return "Child done.";
  });
  const terminal = host.terminal("hostler run --allow-delegation lead");
  await terminal.shows(/player "Helper" \(\w{8}\) asks[^]*make[^]*Allow\?/);
  terminal.type("y\r");
  await terminal.shows(/Heard back\./);
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain("Handed over.");
});

test("`send --steer` reaches the running turn, which has the model and effort that `run` gave", async () => {
  const host = await hostPlaying(async ({ say, steered, settings }) => {
    say(`${settings.model.id} ${settings.effort}: `);
    return steered;
  });
  const run = host.spawn(["run", "--agent", "player", "--model", "M", "--effort", "high", "go"]);
  await run.printed(/m high: /);
  const [{ resource }] = JSON.parse((await host.run(["ls", "--json"])).stdout);
  const steer = await host.run(["send", resource, "--steer", "--wait", "turn left"]);
  for (const result of [steer, await run.finished]) {
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("turn left") });
  }
});

test("a token cap pauses the task with exit code 4", async () => {
  const host = await hostPlaying(({ emit }) => {
    emit({ type: "usage", inputTokens: 900, outputTokens: 900 });
    return new Promise(() => {});
  });
  const { code, stderr } = await host.run(["run", "--max-tokens", "1k", "go"]);
  expect(code).toBe(4);
  expect(stderr.match(/hostler extend/g)).toHaveLength(1);
});
