import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import pino from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { identify, listProcesses } from "../../../../src/agents/process/process-table.ts";
import { writeRecord } from "../../../../src/agents/process/run-records.ts";
import { Supervisor } from "../../../../src/agents/process/supervisor.ts";
import { tempFolder } from "../../temp-folder.ts";

const STUBBORN = fileURLToPath(new URL("stubborn-agent.mjs", import.meta.url));
const HOST = ["--import", "tsx", fileURLToPath(new URL("host.ts", import.meta.url))];
const here = { cwd: process.cwd(), env: {} };
const patiently = { timeout: 30_000 };

function supervisorIn(stateFolder = tempFolder()): Supervisor {
  const supervisor = new Supervisor({ stateFolder, log: pino({ enabled: false }) });
  onTestFinished(() => supervisor.close());
  return supervisor;
}

function started(command: string, args: string[], env = {}): ChildProcess {
  const child = spawn(command, args, { env, detached: true });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

const startHost = (stateFolder: string, agent = [STUBBORN]) =>
  started(process.execPath, [...HOST, stateFolder, ...agent]);

const pidsFrom = async (child: ChildProcess): Promise<number[]> => JSON.parse((await once(child.stdout, "data"))[0]);

async function running(pids: number[]): Promise<number[]> {
  const found = await Promise.all(pids.map(identify));
  return pids.filter((_pid, index) => found[index]);
}

async function watchdogsOf(host: ChildProcess, agentPids: number[]): Promise<number[]> {
  const children = (await listProcesses()).filter(({ parentPid }) => parentPid === host.pid);
  return children.filter(({ pid, leaderPid }) => pid === leaderPid && !agentPids.includes(pid)).map(({ pid }) => pid);
}

describe("starting a process", () => {
  test("a path with spaces and arguments with shell characters arrive unchanged", async () => {
    const command = join(tempFolder(), "my agent & co");
    writeFileSync(command, `#!/bin/sh\nprintf '%s\\n' "$@"\n`, { mode: 0o755 });
    const args = ["a & b", "%PATH%", `"double" 'single'`, "$(id) `id` *", ""];

    const { child } = supervisorIn().spawn(command, args, here);

    expect(await text(child.stdout)).toBe(`${args.join("\n")}\n`);
  });

  test("an exit is reported with its code and the plain end of stderr", async () => {
    const script = `yes noise | head -c 100000 >&2; printf '\\033[31mno credits\\033[0m\\n' >&2; exit 1`;

    const { kind, message } = await supervisorIn().spawn("/bin/sh", ["-c", script], here).exited;

    expect(kind).toBe("crashed");
    expect(message).toMatch(/^sh exited with code 1: .*no credits$/s);
    expect(message.length).toBeLessThan(2100);
  });

  test("a missing program, a missing folder and a file that cannot be run are told apart", async () => {
    const supervisor = supervisorIn();
    const folder = tempFolder();
    writeFileSync(join(folder, "plain"), "");

    expect(await supervisor.spawn("no-such-agent", [], here).exited).toEqual({
      kind: "notInstalled",
      message: expect.stringContaining("no-such-agent was not found"),
    });
    const inMissingFolder = supervisor.spawn("/bin/sh", [], { cwd: join(folder, "gone"), env: {} });
    expect((await inMissingFolder.exited).message).toMatch(/gone does not exist/);
    expect((await supervisor.spawn(join(folder, "plain"), [], here).exited).message).toMatch(/Make it executable/);
    expect(() => supervisor.spawn("/bin/sh", ["a\0b"], here)).toThrow(/could not start/);
  });

  test("writing to a process that no longer reads fails only the write", async () => {
    const { child } = supervisorIn().spawn("/bin/sh", ["-c", "exec <&-; echo closed; exec /bin/sleep 120"], here);
    await once(child.stdout, "data");

    const error = await new Promise((resolve) => child.stdin.write("hello", resolve));

    expect(error).toMatchObject({ code: "EPIPE" });
  });

  test("an agent runs even where no record can be written", async () => {
    const file = join(tempFolder(), "file");
    writeFileSync(file, "");

    const { exited } = supervisorIn(join(file, "state")).spawn("/bin/sh", ["-c", "exit 7"], here);

    expect((await exited).message).toBe("sh exited with code 7.");
  });
});

describe("while the host runs", () => {
  test("kill ends one agent's whole tree and no other", async () => {
    const supervisor = supervisorIn();
    const [doomed, spared] = [1, 2].map(() => supervisor.spawn(process.execPath, [STUBBORN], here));
    const [doomedPids, sparedPids] = await Promise.all([pidsFrom(doomed.child), pidsFrom(spared.child)]);

    await doomed.kill();

    expect(await running([...doomedPids, ...sparedPids])).toEqual(sparedPids);
    expect((await doomed.exited).message).toMatch(/was ended by SIGKILL/);
  });

  test("an abort lets a well-behaved agent tidy up", async () => {
    const abort = new AbortController();
    const script = `process.on("SIGTERM", () => process.exit(3)); setInterval(() => {}, 1e6); console.log("ready")`;
    const { child, exited } = supervisorIn().spawn(process.execPath, ["-e", script], { ...here, signal: abort.signal });
    await once(child.stdout, "data");

    abort.abort();

    expect((await exited).message).toMatch(/exited with code 3/);
  });

  test("a signal that is already aborted ends the process at once", async () => {
    const { exited } = supervisorIn().spawn("/bin/sleep", ["120"], { ...here, signal: AbortSignal.abort() });

    expect((await exited).message).toMatch(/was ended by SIGTERM/);
  });

  test("an agent that exits takes its descendants with it, though they hold its pipes", async () => {
    const script = `trap "" TERM; env -i /bin/sleep 120 & echo [$!]`;
    const { child, exited } = supervisorIn().spawn("/bin/sh", ["-c", script], here);
    const pids = await pidsFrom(child);

    expect((await exited).message).toBe("sh exited with code 0.");
    await expect.poll(() => running(pids), patiently).toEqual([]);
  });

  test("a process that an SDK started with the tracked environment is ended too", async () => {
    const tracked = supervisorIn().track();
    const pids = await pidsFrom(started(process.execPath, [STUBBORN], tracked.env));

    await tracked.kill();

    expect(await running(pids)).toEqual([]);
  });

  test("close ends everything, leaves no record and refuses new agents", async () => {
    const stateFolder = tempFolder();
    const supervisor = supervisorIn(stateFolder);
    const pids = await pidsFrom(supervisor.spawn(process.execPath, [STUBBORN], here).child);

    await supervisor.close();

    expect(await running(pids)).toEqual([]);
    expect(readdirSync(stateFolder)).toEqual([]);
    expect(() => supervisor.spawn("/bin/sh", [], here)).toThrow("The host is stopping.");
  });
});

describe("when the host is killed", () => {
  test("the watchdog ends every descendant, then itself", async () => {
    const stateFolder = tempFolder();
    const host = startHost(stateFolder);
    const pids = await pidsFrom(host);
    const watchdogs = await watchdogsOf(host, pids);
    expect(watchdogs).toHaveLength(1);

    process.kill(-host.pid!, "SIGKILL");

    await expect.poll(() => running([...pids, ...watchdogs]), patiently).toEqual([]);
    expect(readdirSync(stateFolder)).toEqual([]);
  });

  test("a watchdog that was killed has been replaced, and needs no data folder", async () => {
    const stateFolder = tempFolder();
    const host = startHost(stateFolder);
    const pids = await pidsFrom(host);
    const [first] = await watchdogsOf(host, pids);
    process.kill(first, "SIGKILL");
    await expect.poll(() => watchdogsOf(host, [...pids, first]), patiently).toHaveLength(1);

    rmSync(stateFolder, { recursive: true });
    host.kill("SIGKILL");

    await expect.poll(() => running(pids), patiently).toEqual([]);
  });

  test("the agents of a host that an agent started end too", async () => {
    const outer = startHost(tempFolder(), [...HOST, tempFolder(), STUBBORN]);
    const pids = await pidsFrom(outer);

    outer.kill("SIGKILL");

    await expect.poll(() => running(pids), patiently).toEqual([]);
  });

  test("the next host clears up when the watchdog died with it", async () => {
    const stateFolder = tempFolder();
    const host = startHost(stateFolder);
    const pids = await pidsFrom(host);
    const [watchdog] = await watchdogsOf(host, pids);
    host.kill("SIGSTOP");
    process.kill(watchdog, "SIGKILL");
    host.kill("SIGKILL");
    await once(host, "exit");
    expect(await running(pids)).toEqual(pids);

    await supervisorIn(stateFolder).clearLeftovers();

    expect(await running(pids)).toEqual([]);
    expect(readdirSync(stateFolder)).toEqual([]);
  });
});

describe("clearing leftovers", () => {
  test("spares a process that has taken over a recorded pid, and its orphans", async () => {
    const stateFolder = tempFolder();
    const bystander = started("/bin/sleep", ["120"]);
    const daemonizer = started("/bin/sh", ["-c", "/bin/sleep 120 >&- 2>&- & echo [$!]"]);
    const [[orphan]] = await Promise.all([pidsFrom(daemonizer), once(daemonizer, "exit")]);
    onTestFinished(() => void process.kill(orphan));
    writeRecord(stateFolder, "OLD", { roots: [bystander, daemonizer].map(({ pid }) => ({ pid, startTime: 1 })) });

    await supervisorIn(stateFolder).clearLeftovers();

    expect(await running([bystander.pid, orphan])).toEqual([bystander.pid, orphan]);
    expect(readdirSync(stateFolder)).toEqual([]);
  });

  test("spares a process that matches a record from before a reboot", async () => {
    const stateFolder = tempFolder();
    const { pid } = started("/bin/sleep", ["120"]);
    const record = { boot: "another boot", roots: [await identify(pid)] };
    writeFileSync(join(stateFolder, "processes-OLD.json"), JSON.stringify(record));

    await supervisorIn(stateFolder).clearLeftovers();

    expect(await running([pid])).toEqual([pid]);
  });

  test("spares the agents of a running host whose data folder was copied", async () => {
    const [original, copy] = [tempFolder(), tempFolder()];
    const pids = await pidsFrom(supervisorIn(original).spawn(process.execPath, [STUBBORN], here).child);
    cpSync(original, copy, { recursive: true });

    await supervisorIn(copy).clearLeftovers();

    expect(await running(pids)).toEqual(pids);
  });

  test("drops a damaged record, and touches nothing else in the folder", async () => {
    const stateFolder = tempFolder();
    writeFileSync(join(stateFolder, "processes-CUT.json"), '{"roots":[{"pi');
    writeFileSync(join(stateFolder, "processes-NULL.json"), "null");
    mkdirSync(join(stateFolder, "other"));

    await supervisorIn(stateFolder).clearLeftovers();
    await supervisorIn(join(stateFolder, "missing")).clearLeftovers();

    expect(readdirSync(stateFolder)).toEqual(["other"]);
  });
});
