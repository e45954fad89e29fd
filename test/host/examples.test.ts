// The examples, in a project that has the package installed.
import { execFile } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { runTask } from "../../src/client/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

const root = join(import.meta.dirname, "../..");
const examples = join(process.env.HOSTLER_TEST_PROJECT!, "examples");
const exec = promisify(execFile);

type Host = Awaited<ReturnType<typeof scriptedHost>>;
const run = ({ folder, sandbox }: Host, name: string, args: string[] = [], env = {}) =>
  exec(process.execPath, [join(examples, name), ...args], { cwd: folder, env: { ...sandbox.env, ...env } });

beforeAll(() => {
  cpSync(join(process.env.HOSTLER_TEST_PROJECT!, "node_modules/hostler/examples"), examples, { recursive: true });
  writeFileSync(join(examples, "package.json"), '{ "type": "module" }');
});

test("the examples type-check against the published types", async () => {
  const tsc = (cwd: string, ...args: string[]) =>
    exec(join(root, "node_modules/.bin/tsc"), args, { cwd }).then(
      () => "",
      (error) => error.stdout || error.message,
    );
  const outDir = join(process.env.HOSTLER_TEST_BUILD!, "types");
  expect(await tsc(root, "-p", "tsconfig.types.json", "--outDir", outDir)).toBe("");

  // Its expected error shows that the types were found.
  writeFileSync(
    join(examples, "mistake.js"),
    `import { connect, runTask } from "hostler/client";
     // @ts-expect-error
     await runTask(await connect({ url: "" }), "", { level: "everything" });`,
  );
  const options = ["--noEmit", "--checkJs", "--strict", "--module", "nodenext", "--types", "node"];
  const files = readdirSync(examples).filter((name) => name.endsWith(".js"));
  expect(await tsc(examples, ...options, "--typeRoots", join(root, "node_modules/@types"), ...files)).toBe("");
});

test("run-task.js prints the reply, fails with the task, and says when it has no host", async () => {
  const host = await scriptedHost({
    play: (turn) => (turn.text === "fail" ? turn.fail("Out of oats.") : turn.end(`In ${turn.context.cwd}`)),
  });

  expect((await run(host, "run-task.js", ["go", "alpha"])).stdout).toBe(`In ${host.folder}\n`);
  await expect(run(host, "run-task.js", ["fail", "alpha"])).rejects.toThrow("Out of oats.");
  await expect(run(host, "run-task.js", [], { HOSTLER_DATA: host.folder })).rejects.toThrow(
    "Error: No host is running",
  );
  await expect(run(host, "run-task.js", [], { HOSTLER_AGENT_TOKEN: "any" })).rejects.toThrow(
    "Error: This program runs inside an agent",
  );
});

test("stream.js prints text while the turn runs, and Ctrl-C stops the task", async () => {
  const host = await scriptedHost();
  const running = run(host, "stream.js", ["go", "alpha"]);
  let printed = "";
  running.child.stdout!.on("data", (text) => (printed += text));

  const turn = await host.turn("go");
  turn.say("One, ");
  await expect.poll(() => printed).toBe("One, ");
  turn.spend(7);
  turn.say("two");
  await expect.poll(() => printed).toBe("One, two");
  running.child.kill("SIGINT");

  expect((await running).stdout).toBe("One, two\n(cancelled, 7 tokens)\n");
  await expect.poll(() => turn.isOver).toBe(true);
});

test("fan-out.js runs the agents at once, and gathers a failure too", async () => {
  const host = await scriptedHost();
  const running = run(host, "fan-out.js", ["Which way?", "alpha", "beta"]);

  const turns = [await host.turn("Which way?"), await host.turn("Which way?")];
  turns[0].end("Left.");
  turns[1].fail("Lost.");
  const summing = await host.turn("Sum up");
  summing.end("Go left.");

  expect(summing.text).toContain("Left.");
  expect(summing.text).toContain("Lost.");
  expect((await running).stdout).toMatch(/^(\w+: (completed|failed)\n){2}Go left\.\n$/);
});

test("embed.js delegates from an agent of its own", async () => {
  const { stdout } = await run(await scriptedHost(), "embed.js");
  expect(stdout).toMatch(/^crier → demo\n.*MESSAGE RECEIVED/s);
});

test("runTask follows delegated work to its end, and streams every turn of the chat", async () => {
  const host = await scriptedHost();
  let streamed = "";
  const options = { agent: "alpha", folder: host.folder, level: "full", onText: (text) => (streamed += text) };
  const running = runTask(host.client, "lead", options);

  const parent = await host.turn("lead");
  const child = await host.spawn(parent, "help");
  parent.end("Asked.");
  child.end("Helped.");
  (await host.turn("Helped.")).end("Done.");

  expect(await running).toMatchObject({ outcome: "completed", reply: "Done.", chats: [{}, { title: "help" }] });
  expect(streamed).toBe("Asked.\n\nDone.");
});
