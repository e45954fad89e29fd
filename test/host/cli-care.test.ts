// doctor, logs, service, completion, and a host of another version.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { launchd } from "../../src/cli/service/launchd.ts";
import { builtCli } from "../support/host/command.ts";
import { Command, hostForTest, Sandbox } from "../support/host/index.ts";
import { inTerminal } from "../support/host/terminal.ts";

/** A home with no host, and a folder on PATH for programs of the test's own. */
function machine(sandbox = new Sandbox()) {
  const bin = sandbox.folder("bin");
  const env = { ...sandbox.env, PATH: `${bin}:${sandbox.env.PATH}` };
  const spawn = (args: string[], more = {}) => new Command(args, { cwd: sandbox.root, env: { ...env, ...more } });
  const run = (args: string[], more = {}) => spawn(args, more).finished;
  const program = (name: string, script: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { sandbox, env, spawn, run, program };
}

function machineForTest() {
  const made = machine();
  onTestFinished(() => {
    for (const { pid } of made.sandbox.processes()) process.kill(pid, "SIGKILL");
    made.sandbox.remove();
  });
  return made;
}

const findingsOf = ({ stdout }) =>
  Object.fromEntries(JSON.parse(stdout).findings.map(({ check, state, message }) => [check, `${state}: ${message}`]));

describe("doctor", () => {
  test("with no host, it asks the agents, and starts and writes nothing", async () => {
    const { sandbox, run } = machineForTest();
    sandbox.writeSettings({ defaultAgent: "demo", notifications: { phone: { urlEnv: "PHONE" } } });
    const result = await run(["doctor", "--json"]);

    expect(result).toMatchObject({ code: 0, stderr: "" });
    expect(findingsOf(result)).toMatchObject({
      "data folder": expect.stringContaining(sandbox.data),
      settings: expect.stringMatching(/^warning: .* names PHONE/),
      git: expect.stringMatching(/^ok: 2\./),
      port: expect.stringContaining("7717"),
      "agent demo": "ok: Ready.",
      "agent codex": expect.stringMatching(/^warning: .*`hostler agents add codex`/),
    });
    expect([...readdirSync(sandbox.data), ...readdirSync(sandbox.env.TMPDIR)]).toEqual(["config.jsonc"]);
    expect(sandbox.processes()).toEqual([]);
  });

  test("it names the variables that a running host lacks, whatever the shell has", async () => {
    const gateway = (apiKeyEnv: string) => ({ gateway: { baseUrl: "http://127.0.0.1:9", apiKeyEnv, models: ["m"] } });
    const agents = {
      claude: { transports: gateway("MISSPELT") },
      codex: { transports: gateway("SUPPLIED"), env: { SUPPLIED: "key" } },
    };
    const { sandbox, run } = machineForTest();
    sandbox.writeSettings({ defaultAgent: "demo", agents, notifications: { phone: { urlEnv: "PHONE" } } });
    await run(["ls"]);

    const { environment } = findingsOf(await run(["doctor", "--json"], { MISSPELT: "key" }));

    expect(environment).toMatch(/^warning: The settings name PHONE and MISSPELT, which the host lacks/);
    await run(["stop"]);
  });

  test("it names each thing that is broken, with its cure", async () => {
    const { sandbox, run, program } = machineForTest();
    program("git", "echo git version 2.9.5");
    writeFileSync(join(sandbox.data, "config.jsonc"), '{\n"limts": {}}');
    writeFileSync(join(sandbox.data, "hostler.db"), "not a database");
    const mute = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) => socket.terminate());
    onTestFinished(() => mute.close());
    await once(mute, "listening");
    const record = { pid: process.pid, url: `ws://127.0.0.1:${mute.address().port}` };
    writeFileSync(join(sandbox.data, "host.json"), JSON.stringify(record));
    const { code, stdout } = await run(["doctor"]);

    expect(code).toBe(1);
    expect(stdout.split("\n").filter((line) => line.startsWith("problem"))).toEqual([
      expect.stringMatching(/data folder .*is damaged.*Restore it/),
      expect.stringMatching(/settings .*config\.jsonc:2: .*Did you mean "limits"/),
      expect.stringMatching(/git .*2\.9\.5 is too old.*Install git 2\.38/),
      expect.stringMatching(new RegExp(`host .*does not answer.*end process ${process.pid}`)),
      expect.stringMatching(/agent claude .*hostler agents add claude/),
    ]);
  });
});

test("a command that finds an older host says so, and how to restart it", async () => {
  const { sandbox, run } = machineForTest();
  const results = {
    initialize: { serverSeq: 0, serverInfo: { name: "hostler", version: "0.0.9" } },
    listSessions: { items: [] },
  };
  const old = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) =>
    socket.on("message", (text) => {
      const { id, method } = JSON.parse(text);
      socket.send(
        JSON.stringify(
          results[method] ? { id, result: results[method] } : { id, error: { code: -32601, message: "?" } },
        ),
      );
    }),
  );
  onTestFinished(() => old.close());
  await once(old, "listening");
  writeFileSync(
    join(sandbox.data, "host.json"),
    JSON.stringify({ pid: process.pid, url: `ws://127.0.0.1:${old.address().port}` }),
  );

  expect(await run(["ls", "--json"])).toEqual({
    code: 0,
    stdout: "[]\n",
    stderr: expect.stringMatching(/^The host is Hostler 0\.0\.9, older .* run `hostler stop`, then `hostler`\.\n$/),
  });
  expect(await run(["usage"])).toMatchObject({ code: 1, stderr: expect.stringContaining("too old for this command") });
});

test("logs reaches into rotated files, and follows across rotations without losing or repeating a line", async () => {
  const { sandbox, run, spawn } = machineForTest();
  const file = join(sandbox.data, "hostler.log");
  const log = (msg: string, level = "info") =>
    appendFileSync(file, `${JSON.stringify({ level, time: "T", msg, n: 1 })}\n`);
  const rotate = () => {
    for (const age of [2, 1]) if (existsSync(`${file}.${age}`)) renameSync(`${file}.${age}`, `${file}.${age + 1}`);
    renameSync(file, `${file}.1`);
  };
  log("a");
  log("b\x1b[2J", "warn");
  rotate();
  appendFileSync(file, '{"level":"inf\n');
  log("c");
  expect((await run(["logs", "-n", "3"])).stdout).toBe('T WARN  b␛[2J n=1\n{"level":"inf\nT INFO  c n=1\n');
  expect((await run(["logs", "--level", "warn"])).stdout).toBe("T WARN  b␛[2J n=1\n");

  const following = spawn(["logs", "-f", "-n", "1", "--json"]);
  await following.printed(/"c"/);
  for (const msg of ["d", "e"]) {
    log(msg);
    rotate();
  }
  appendFileSync(file, '{"msg":"f"}\n{"msg":');
  await following.printed(/"f"/);
  appendFileSync(file, '"g"}\n');
  await following.printed(/"g"}\n/);
  expect(
    following.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toEqual(["c", "d", "e", "f", "g"]);
});

describe("service", () => {
  const AWKWARD = `my "data" 100%h $HOME & <co> \\ 'x'`;

  test("systemd takes over from a running host, starts it again after a stop, and lets go", async () => {
    const { sandbox, env, run, program } = machineForTest();
    program("systemctl", `exec "${process.execPath}" "${join(import.meta.dirname, "../fixtures/systemctl.mjs")}" "$@"`);
    const data = join(sandbox.root, AWKWARD);
    Object.assign(env, {
      HOSTLER_DATA: data,
      PATH: `${env.PATH}:.:/a b%`,
      OPENAI_API_KEY: "one%\nline",
      ANTHROPIC_API_KEY: "private",
    });
    const unit = join(sandbox.home, ".config/systemd/user/hostler.service");
    const status = async () => JSON.parse((await run(["status", "--json"])).stdout);
    const calls = () => readFileSync(join(sandbox.home, "calls"), "utf8");
    const id = (await run(["run", "-d", "-a", "demo", "confirm"])).stdout.trim();

    const install = ["service", "install", "--port", "0", "--env", "OPENAI_API_KEY"];
    expect(await run(install)).toMatchObject({ code: 1, stderr: expect.stringMatching(/1 running turn.*--force/) });
    expect(existsSync(unit)).toBe(false);
    expect(await run([...install, "--force"])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("add: --env ANTHROPIC_API_KEY\n"),
    });
    expect(await status()).toMatchObject({ dataFolder: data, sessions: 1, environment: ["OPENAI_API_KEY"] });
    expect(calls()).toContain("--user enable hostler.service\n");
    expect(statSync(unit).mode & 0o777).toBe(0o600);
    expect(readFileSync(unit, "utf8")).toMatch(/^Environment="PATH=(\/[^:]*:)+\/a b%%"$/m);

    await run(["stop"]);
    expect((await run(["ls"])).stdout).toContain(id);
    expect((await status()).environment).toEqual(["OPENAI_API_KEY"]);

    // An upgrade takes away Node, and then Hostler too. Each time, the service starts as it would at a login.
    const launcher = join(data, "service.sh");
    program("node", `exec "${process.execPath}" "$@"`);
    program("hostler", `exec node "${builtCli()}" "$@"`);
    for (const gone of ["node", "hostler"]) {
      await run(["stop"]);
      writeFileSync(launcher, readFileSync(launcher, "utf8").replace(`\n${gone}=`, "$&/gone"));
      spawnSync("systemctl", ["--user", "start", "hostler.service"], { env });
      await expect.poll(async () => (await status()).environment, { timeout: 60_000 }).toEqual(["OPENAI_API_KEY"]);
    }
    expect(findingsOf(await run(["doctor", "--json"])).service).toMatch(/^warning: .* run `hostler stop`/);
    await run(["stop"]);
    await run(["ls"]);
    expect(readFileSync(launcher, "utf8")).not.toContain("/gone");
    expect((await run([...install, "--data", sandbox.data])).stderr).toContain("is there already");

    expect(JSON.parse((await run(["service", "uninstall", "--json"])).stdout)).toEqual({ file: unit, removed: true });
    expect(calls()).toMatch(/--user disable --now hostler.service\n$/);
    expect([existsSync(unit), (await status()).running]).toEqual([false, false]);
  });

  test("where systemd does not answer, nothing is written", async () => {
    const { sandbox, run, program } = machineForTest();
    program("systemctl", "echo Failed to connect to bus >&2; exit 1");
    expect(await run(["service", "install"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/connect to bus.*hostler serve/),
    });
    expect(readdirSync(sandbox.home)).toEqual([]);
  });

  test("launchd is given paths as text, and a job that is loaded is replaced", () => {
    const { sandbox, env, program } = machineForTest();
    const script =
      'case $1 in print) test -e "$HOME/loaded"; exit;; bootstrap) : > "$HOME/loaded";; bootout) rm "$HOME/loaded";; esac';
    program("launchctl", `${script}; echo $1 >> "$HOME/calls"`);
    vi.stubEnv("PATH", env.PATH).stubEnv("HOME", sandbox.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const manager = launchd();

    const plist = manager.render({
      command: ["/node", AWKWARD],
      env: { PATH: AWKWARD },
      dataFolder: AWKWARD,
      mark: "m",
    });
    expect(plist.split(`<string>my "data" 100%h $HOME &#38; &#60;co&#62; \\ 'x'`)).toHaveLength(5);
    for (const step of ["enable", "enable", "start", "disable", "disable", "start"]) manager[step]();
    expect(readFileSync(join(sandbox.home, "calls"), "utf8").trim().split("\n")).toEqual([
      "bootstrap",
      "bootout",
      "bootstrap",
      "kickstart",
      "bootout",
      "bootstrap",
    ]);
  });
});

const SHELLS = {
  bash: ["bash --norc", 'eval "$(hostler completion bash)"'],
  zsh: ["zsh -f", 'autoload -U compinit; compinit -u -D; eval "$(hostler completion zsh)"'],
  fish: ["fish --no-config", "hostler completion fish | source"],
};

test.each(Object.keys(SHELLS).filter((shell) => spawnSync(shell, ["--version"]).status === 0))(
  "%s completes commands, options, their values, session ids and files",
  async (shell) => {
    const host = await hostForTest();
    const { env, program, sandbox } = machine(host.sandbox);
    const id = (await host.run(["run", "-d", "-a", "demo", "a: $(title)"])).stdout.trim();
    const real = `exec "${process.execPath}" "${builtCli()}" "$@"`;
    program("hostler", `case $1 in completion|__complete) ${real};; esac; echo "ran[$*]"`);
    writeFileSync(join(sandbox.root, "zebra.pem"), "");
    const [start, setUp] = SHELLS[shell];
    const terminal = inTerminal(`exec ${start}`, { cwd: sandbox.root, env });
    terminal.type(`${setUp}; hostler ready\r`);
    await terminal.shows(/ran\[ready\]/);

    for (const [typed, meant] of [
      ["sched\tpa\t", "schedule pause"],
      ["run --perm\tread\t--agent=de\t", "run --permissions read-only --agent=demo"],
      ["attach -n 3 \t", `attach -n 3 ${id}`],
      ["serve --tls-key zeb\t", "serve --tls-key zebra.pem"],
    ]) {
      terminal.type(`hostler ${typed}\r`);
      expect((await terminal.shows(/ran\[(.*)\]/))[1]).toBe(meant);
    }
  },
);
