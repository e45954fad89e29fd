// The commands that give the demo agent work, and follow and steer it.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { Meta, replyText } from "../../src/client/index.ts";
import { builtCli } from "../support/host/command.ts";
import { hostForTest, toolCalls } from "../support/host/index.ts";
import { inTerminal } from "../support/host/terminal.ts";

const DEMO = ["run", "--agent", "demo"];
const withoutRuntimes = {
  claude: { enabled: false },
  codex: { enabled: false },
  copilotcli: { enabled: false },
  opencode: { enabled: false },
};
const offered = async (command, verb) => (await command.printed(new RegExp(`hostler (${verb} .*)\n`)))[1].split(" ");
const onlyChat = async (host) => host.chat((await host.sessions()).at(-1).resource);

/** Starts a task that stops at a confirmation. */
async function blockedTask(host, ...args) {
  const id = (await host.run([...DEMO, "--detach", ...args])).stdout.trim();
  const chat = await host.chat(id);
  await chat.confirmation();
  return { id, chat };
}

describe("run", () => {
  test("prints the reply and nothing else, for a prompt that is piped or typed", async () => {
    const host = await hostForTest();
    const cwd = host.sandbox.folder("with space %20#");
    const result = await host.run([...DEMO, "--permissions", "edits", "Read", "this:", "-"], {
      cwd,
      input: "\ufeffone\r\ntwo\r\n",
    });
    const chat = await onlyChat(host);
    const [turn] = chat.state.turns;
    expect(result).toEqual({ code: 0, stdout: `${replyText(turn)}\n`, stderr: "" });
    expect(turn.message.text).toBe("Read this:\n\none\ntwo");
    expect(chat.folder).toBe(cwd);
    expect(chat.session.state.config.values.permissionLevel).toBe("edits");
  });

  test("starts each note on a line of its own when both streams go to one pipe", async () => {
    const { sandbox } = await hostForTest();
    const command = [process.execPath, builtCli(), ...DEMO, "--allow-delegation", "delegate"];
    const options = { cwd: sandbox.folder(), env: sandbox.env };
    const { stdout } = await promisify(execFile)("sh", ["-c", '"$@" 2>&1', "sh", ...command], options);
    expect(stdout).toMatch(/and wait for it\.\n[^\n]*session/);
  });

  test("finds the agent by its model, and names an unknown agent or model", async () => {
    const host = await hostForTest({ settings: { agents: withoutRuntimes } });
    expect((await host.run(["run", "--model", "Scripted Demo", "hello"])).code).toBe(0);
    for (const option of ["--agent", "--model"]) {
      const { code, stderr } = await host.run(["run", option, "nonesuch", "hello"]);
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^hostler: .*nonesuch.*\n$/) });
    }
    expect(await host.sessions()).toHaveLength(1);
  });

  test("with no terminal, prints the commands that approve and deny, and waits", async () => {
    const host = await hostForTest();
    const run = host.spawn([...DEMO, "confirm, then delegate"]);
    expect((await host.run(await offered(run, "approve"))).stdout).toMatch(/^Approved: .*echo hello/);

    await run.printed(/hostler deny [^]*hostler deny .*\n/);
    const deny = [...run.stderr.matchAll(/hostler (deny .*)\n/g)][1][1].split(" ");
    expect((await host.run([...deny, "--reason", "Not today"])).stdout).toMatch(/^Denied: /);

    const { code, stdout } = await run.finished;
    expect(code).toBe(0);
    expect(stdout).toMatch(/That was allowed[^]*Not today/);
    expect(await host.sessions()).toHaveLength(1);
  });

  test("--json reports the whole task, which `tree` draws and `ls` lists", async () => {
    const host = await hostForTest();
    const { code, stdout } = await host.run([...DEMO, "--json", "--allow-delegation", "delegate"]);
    const result = JSON.parse(stdout);
    expect(code).toBe(0);
    expect(result).toMatchObject({ outcome: "completed", reply: expect.stringContaining("Message received") });
    expect(result.chats.map(({ parent }) => parent)).toEqual([undefined, result.chat]);

    expect((await host.run(["tree"])).stdout).toMatch(
      /^\w{8} +\w{8} +demo +completed.*\n└─ \w{8} +\w{8} +demo +completed.*\nTask quiet/m,
    );
    expect(JSON.parse((await host.run(["tree", result.task, "--json"])).stdout).id).toBe(result.task);
    expect((await host.run(["ls"])).stdout.match(/^\w{8} +demo +idle/gm)).toHaveLength(2);
    expect(JSON.parse((await host.run(["ls", "--json", "--limit", "1"])).stdout)).toMatchObject([{ state: "idle" }]);
  });

  test("a limit gives exit code 4, and `extend` lifts it", async () => {
    const host = await hostForTest();
    const { code, stderr } = await host.run([...DEMO, "--allow-delegation", "--max-depth", "0", "delegate"]);
    expect(code).toBe(4);
    expect(stderr).toContain("hostler extend");
    expect(stderr.match(/reached its limit/g)).toHaveLength(1);

    const chat = await onlyChat(host);
    expect((await host.run(["extend", chat.uri, "--max-depth", "2"])).stdout).toContain("depth 2,");
    await chat.session.until(({ _meta }) => !_meta?.[Meta.limit]);
  });

  test("Ctrl-C cancels the task", async () => {
    const host = await hostForTest();
    const run = host.spawn([...DEMO, "confirm"]);
    await run.printed(/Waiting for you/);
    run.child.kill("SIGINT");
    expect((await run.finished).code).toBe(130);
    expect((await onlyChat(host)).state.turns).toMatchObject([{ state: "cancelled" }]);
  });

  test("a closed pipe ends it quietly, and the task goes on", async () => {
    const host = await hostForTest();
    const run = host.spawn([...DEMO, "hello"]);
    run.child.stdout.destroy();
    expect(await run.finished).toMatchObject({ code: 141, stderr: "" });
    expect((await (await onlyChat(host)).answered("hello")).state).toBe("complete");
  });

  test("it outlasts a restart, fails with the interrupted turn, and says how to resume", async () => {
    const host = await hostForTest();
    const run = host.spawn([...DEMO, "confirm"]);
    await run.printed(/Waiting for you/);
    await host.kill();
    await host.restart({ samePort: true });

    const { code, stdout, stderr } = await run.finished;
    expect(code).toBe(1);
    expect(stdout.match(/This is scripted/g)).toHaveLength(1);
    expect(stderr).toMatch(/during this turn\. To take it up again, run `[^`]+`\.\n$/);
    const [, target] = /hostler resume (\w+)/.exec(stderr);
    const resume = host.spawn(["resume", target]);
    expect((await resume.finished).stdout).toBe("Resumed the turn.\n");
    await (await host.chat(target)).feed.until(({ activeTurn, turns }) => activeTurn ?? turns[0].state === "complete");
  });
});

describe("a detached task", () => {
  test("`wait` shows it from the start, and exits 5 when it is cancelled from elsewhere", async () => {
    const host = await hostForTest();
    const { id } = await blockedTask(host, "confirm");
    expect((await host.run(["ls"])).stdout).toMatch(new RegExp(`^${id} +demo +needs you`, "m"));
    const wait = host.spawn(["wait", id]);
    await wait.printed(/Waiting for you/);
    expect((await host.run(["cancel", "--tree", id])).code).toBe(0);
    expect(await wait.finished).toMatchObject({ code: 5, stdout: expect.stringContaining("This is scripted") });
  });

  test("`wait` says so when its token is rotated, and not that the host has stopped", async () => {
    const host = await hostForTest();
    const wait = host.spawn(["wait", (await blockedTask(host, "confirm")).id]);
    await wait.printed(/Waiting for you/);
    await host.run(["token", "rotate"]);
    expect(await wait.finished).toMatchObject({ code: 1, stderr: expect.stringContaining("run the command again") });
  });

  test("`send` queues behind its turn, `cancel` holds the inbox, and `resume` lets it run", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "confirm");
    expect((await host.run(["send", id], { input: "hello" })).stdout).toMatch(/^Queued/);
    expect((await host.run(["cancel", id])).stdout).toMatch(/^Cancelled the turn. Its queue of 1 message runs when/);
    expect((await host.run(["cancel", id])).stdout).toMatch(/^No turn is running/);
    expect(chat.state.queuedMessages).toHaveLength(1);

    expect((await host.run(["resume", id])).stdout).toBe("Resumed 1 queued message.\n");
    expect((await chat.answered("hello")).state).toBe("complete");
  });

  test("`send --wait` prints only the reply to its own message", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "confirm");
    const send = host.spawn(["send", id, "--wait", "hello"]);
    await send.printed(/Queued/);
    await chat.approve();
    expect(await send.finished).toMatchObject({ code: 0, stdout: `${replyText(await chat.answered("hello"))}\n` });
  });

  test("`approve` refuses what it cannot do, and --for session lasts", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "confirm");
    expect(await host.run(["approve", id, "--call", "other"])).toMatchObject({ code: 1 });
    expect(await host.run(["approve", id, "--for", "task"])).toMatchObject({ code: 2 });
    expect(await host.run(["approve", id, "--for", "session"])).toMatchObject({ code: 0 });
    await chat.idle();
    expect(toolCalls(await chat.send("confirm"))).toMatchObject([{ success: true }]);
    expect((await host.run(["approve", id])).stderr).toMatch(/^hostler: No tool call waits/);
  });

  test("`ls` leaves out an archived session, unless it needs the person", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "confirm");
    await chat.dispatch({ type: "chat/isArchivedChanged", isArchived: true });
    expect((await host.run(["ls"])).stdout).toContain("needs you");
    await host.run(["approve", id]);
    await chat.idle();

    expect(await host.run(["ls", "--json"])).toMatchObject({
      stdout: "[]\n",
      stderr: expect.stringContaining("--all"),
    });
    expect((await host.run(["ls", "--all"])).stdout).toMatch(new RegExp(`${id} +demo +archived`));
  });

  test("`rm` deletes a peer chat or a session, and nothing if a target is unknown", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "confirm");
    const peer = await chat.createPeer();
    expect((await host.run(["ls"])).stdout).toMatch(/^└ \w{8}/m);
    expect((await host.run(["rm", id, "nonesuch"])).code).toBe(1);
    expect((await host.run(["rm", peer.uri])).stdout).toMatch(/^Deleted chat/);
    await chat.session.until(({ chats }) => chats.length === 1);

    const wait = host.spawn(["wait", id]);
    await wait.printed(/Waiting for you/);
    expect((await host.run(["rm", id, chat.uri])).stdout).toBe(`Deleted session ${id}.\n`);
    expect(await host.sessions()).toEqual([]);
    expect((await wait.finished).code).toBe(5);
  });
});

describe("at a terminal", () => {
  const open = (host, line, env) => inTerminal(line, { cwd: host.sandbox.root, env: { ...host.env, ...env } });

  test("a confirmation takes neither a stray Enter nor what was typed ahead", async () => {
    const host = await hostForTest();
    const terminal = open(host, "hostler run --agent demo confirm, then delegate");
    terminal.type("y\r");
    await terminal.shows(/echo hello[^]*Allow\? \(y = yes, s = .*, n = no\)/);
    terminal.type("\r");
    await terminal.shows(/Allow\?/);
    terminal.type("n\r");
    await terminal.shows(/That was refused[^]*Say hello to the session[^]*Allow\?.* t = .*\)/);
    terminal.type("t\r");
    await terminal.shows(/Message received[^]*2 chats/);
    expect(await terminal.exited).toBe(0);
  });

  test("it still asks when the prompt was piped, and NO_COLOR leaves no escape sequence", async () => {
    const host = await hostForTest();
    const terminal = open(host, "echo confirm | hostler run --agent demo", { NO_COLOR: "1" });
    await terminal.shows(/Allow\?/);
    terminal.type("y\r");
    await terminal.shows(/That was allowed/);
    expect(await terminal.exited).toBe(0);
    expect(terminal.raw()).not.toContain("\x1b");
  });

  test("a question that is answered elsewhere is withdrawn, and Ctrl-C at the next cancels", async () => {
    const host = await hostForTest();
    const terminal = open(host, "hostler run --agent demo confirm, then delegate");
    await terminal.shows(/Allow\?/);
    const chat = await onlyChat(host);
    await chat.approve();
    await terminal.shows(/That was allowed[^]*Allow\?/);
    terminal.type("\x03");
    expect(await terminal.exited).toBe(130);
    expect((await chat.answered("confirm")).state).toBe("cancelled");
  });

  test("`tree` stays live until the task is quiet", async () => {
    const host = await hostForTest();
    const { id, chat } = await blockedTask(host, "delegate");
    const terminal = open(host, `hostler tree ${id}`);
    await terminal.shows(/needs you/);
    await chat.approve();
    await terminal.shows(/└─ .* completed.*\nTask quiet: 2 chats/);
    expect(await terminal.exited).toBe(0);
  });
});
