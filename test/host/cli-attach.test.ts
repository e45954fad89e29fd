// `attach` in a real pseudo-terminal, `show`, and naming a session by its title.
import { createRequire } from "node:module";
import { expect, test, vi } from "vitest";
import { deferred } from "../../src/host/deferred.ts";
import { hostPlaying } from "../support/host/player.ts";

// Node finds no named exports in its bundle.
const { Terminal } = createRequire(import.meta.url)("@xterm/xterm");

const [CTRL_C, CTRL_D, UP] = ["\x03", "\x04", "\x1b[A"];
const never = new Promise(() => {});

/** What a person would see, with all that has scrolled away. */
async function screenOf(terminal): Promise<string> {
  const emulator = new Terminal({ cols: 100, rows: 30 });
  await new Promise<void>((resolve) => emulator.write(terminal.raw(), resolve));
  const { active } = emulator.buffer;
  const lines = Array.from({ length: active.length }, (_, row) =>
    active.getLine(row)!.translateToString(true).trimEnd(),
  );
  return lines.join("\n").trimEnd();
}

async function attached(play) {
  const prompts: string[] = [];
  const host = await hostPlaying(async (turn) => (prompts.push(turn.text) === 1 ? "First reply." : play(turn)));
  const { session } = JSON.parse((await host.run(["run", "--json", "Old message"])).stdout);
  const terminal = host.terminal('NO_COLOR=1 hostler attach "old MESSAGE"');
  await terminal.shows(/> Old message\nFirst reply\.\n\n> /);
  return { host, terminal, prompts, id: session.slice(-36, -28) };
}

test("it streams above what is being typed, queues, steers, recalls and takes a paste as one message", async () => {
  const go = deferred<void>();
  const { terminal, prompts, id } = await attached(async ({ text, say, steered }) => {
    if (text !== "work") return `Got ${JSON.stringify(text)}\x1b[2J`;
    say("One, ");
    await go.promise;
    say("two.\nThree, ");
    return `told ${await steered}.`;
  });
  terminal.type("work\r");
  await terminal.shows(/One, /);
  terminal.type("lat");
  await terminal.shows(/lat/);
  go.resolve();
  await vi.waitFor(
    async () => expect(await screenOf(terminal)).toMatch(/\n> work\nOne, two\.\nThree,\n\(working\) > lat$/),
    20_000,
  );

  terminal.type("er\r");
  await terminal.shows(/Queued behind/);
  terminal.type("/steer left\r");
  await terminal.shows(/Got "later"␛\[2J\n\n/);
  await vi.waitFor(async () => expect(await screenOf(terminal)).toMatch(/told left\.[^]*\n>$/), 20_000);
  terminal.type(`${UP.repeat(4)}\r`);
  await terminal.shows(/Got "Old message"/);
  terminal.type("\x1b[200~a\rb\x1b[201~ \\\rc\r");
  await terminal.shows(/Got "a\\nb \\nc"/);
  terminal.type(CTRL_D);

  expect(await terminal.exited).toBe(0);
  expect(prompts).toEqual(["Old message", "work", "later", "Old message", "a\nb \nc"]);
  expect(await screenOf(terminal)).toMatch(new RegExp(`\nDetached. Return with \`hostler attach ${id}\`.$`));
  expect(terminal.raw()).not.toMatch(/\[2J(?<!␛\[2J)|\[\d+m/);
});

test("a long paragraph is shown once, whole, however it is cut into pieces", async () => {
  const words = Array.from({ length: 700 }, (_, index) => `word${index}`);
  const { terminal } = await attached(async ({ say }) => {
    for (const [index, word] of words.entries()) {
      say(`${word} `);
      if (index % 25 === 0) await terminal.shows(new RegExp(`${word} `));
    }
    return "End.";
  });
  terminal.type("go\r");
  await vi.waitFor(async () => expect(await screenOf(terminal)).toMatch(/End\.\n\n>$/), 30_000);
  expect((await screenOf(terminal)).split("> go")[1].replace(/\s/g, "")).toBe(`${words.join("")}End.>`);
});

test("it asks for approvals and answers, and one that is given elsewhere ends the question", async () => {
  const { host, terminal, id } = await attached(async ({ command, askPerson }) => {
    const [first, second] = [await command("make a"), await command("make b")];
    const answers = await askPerson([{ id: "when", kind: "text", message: "By when?" }]);
    return `${first.allowed} ${second.allowed} ${JSON.stringify(answers)}`;
  });
  terminal.type("build\rdraft");
  await terminal.shows(/make a[^]*Allow\? \(.*\) /);
  terminal.type("y\r");
  await terminal.shows(/make b[^]*Allow\? \(.*\) /);
  expect((await host.run(["show", id])).stdout).toMatch(/> build\n[^]*Waits for you: make b\n {2}hostler approve /);
  expect(JSON.parse((await host.run(["deny", id, "--json"])).stdout)).toMatchObject([{ summary: "make b" }]);
  await terminal.shows(/By when\?[^]*Answer.*: /);
  terminal.type("Friday\r");

  await vi.waitFor(async () => expect(await screenOf(terminal)).toMatch(/true false .*Friday[^]*\n\n> draft$/), 20_000);
});

test("Ctrl-C clears the line, then stops the work, and detaching leaves work running", async () => {
  const { host, terminal, id, prompts } = await attached(async ({ text, say, command }) => {
    if (text === "ask") await command("make");
    say(`Doing ${text}.`);
    return never;
  });
  terminal.type("one\r");
  await terminal.shows(/Doing one/);
  terminal.type(`oops${CTRL_C}${CTRL_C}`);
  await terminal.shows(/Stopped the work/);
  terminal.type("ask\r");
  await terminal.shows(/Allow\? \(.*\) /);
  terminal.type(CTRL_C);
  await terminal.shows(/Stopped the work/);
  await vi.waitFor(async () => expect(await screenOf(terminal)).toMatch(/\n>$/), 20_000);
  terminal.type("two\r");
  await terminal.shows(/Doing two/);
  terminal.type("/detach\r");

  expect(await terminal.exited).toBe(0);
  expect(prompts).toEqual(["Old message", "one", "ask", "two"]);
  const { turns } = JSON.parse((await host.run(["show", id, "--json"])).stdout);
  expect(turns.map(({ state }) => state)).toEqual(["complete", "cancelled", "cancelled", undefined]);
  const again = host.terminal("hostler attach -n 1");
  await again.shows(/\(working\) > /);
  expect(await screenOf(again)).toMatch(/\n> two\nDoing two\.\n\(working\) >$/);
});

test("it rides out a restart of the host, resumes the turn, and ends with 5 when the session is deleted", async () => {
  const { host, terminal, id, prompts } = await attached(async ({ say }) =>
    prompts.length === 2 ? (say("Begun."), never) : "Finished.",
  );
  terminal.type("work\r");
  await terminal.shows(/Begun/);
  await host.restart();
  await terminal.shows(/Lost the host[^]*Connected again/);
  terminal.type("/resume\r");
  await terminal.shows(/Finished\./);
  await host.run(["rm", id]);

  expect(await terminal.exited).toBe(5);
  const screen = await screenOf(terminal);
  expect(screen.match(/Begun|First reply|Failed:|was deleted/g)).toEqual([
    "First reply",
    "Begun",
    "Failed:",
    "was deleted",
  ]);
});

test("a whole title names a session for a person, and nothing for an agent", async () => {
  const host = await hostPlaying(async ({ text, callTool }) => {
    if (text !== "probe") return `Did ${text}.`;
    const read = (session) => callTool({ id: session, name: "get_session_context", input: { session } });
    return JSON.stringify([await read("solo"), await read("twin")].map((result) => result.text));
  });
  const ids: string[] = [];
  for (const title of ["Twin", "Twin", "Solo"]) {
    ids.push(JSON.parse((await host.run(["run", "--json", title])).stdout).session.slice(-36, -28));
  }

  expect(await host.run(["show", " SOLO "])).toEqual({
    code: 0,
    stdout: expect.stringMatching(new RegExp(`^Solo · ${ids[2]} · player · .*\n\n> Solo\nDid Solo.\n\n$`)),
    stderr: "",
  });
  expect((await host.run(["wait", "solo"])).stdout).toBe("Did Solo.\n");
  expect((await host.run(["rm", "twin"])).stderr).toContain(`${ids[1]} "Twin", ${ids[0]} "Twin".`);
  expect(await host.run(["rm", "sol"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Did you mean ${ids[2]} "Solo"?`),
  });
  const [solo, twin] = JSON.parse((await host.run(["run", "probe"])).stdout);
  expect([solo, twin]).toEqual(['There is no session or chat "solo".', 'There is no session or chat "twin".']);
  expect(await host.run(["attach", "solo"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs a terminal"),
  });
});

test("a schedule's run and the command that follows it agree that a later turn hides no failure", async () => {
  const hasFailed = deferred<void>();
  const host = await hostPlaying(async ({ text, callTool }) => {
    if (text !== "lead") return hasFailed.promise.then(() => "Fine.");
    await callTool({ id: "1", name: "create_session", input: { prompt: "help" } });
    setImmediate(hasFailed.resolve);
    throw new Error("Broke.");
  });
  await host.run(["schedule", "add", "--cron", "0 0 1 1 *", "--name", "job", "--allow-delegation", "lead"]);

  expect(await host.run(["schedule", "run", "job", "--wait"])).toMatchObject({ code: 1, stdout: "Fine.\n" });
  expect((await host.run(["schedule", "show", "job"])).stdout).toMatch(/failed.*Broke\./);
});
