import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Command, Sandbox } from "../support/host/index.ts";
import { script, startModel } from "../support/model/index.ts";

const page = readFileSync(join(import.meta.dirname, "../../docs/adding-an-agent.md"), "utf8");
const example = /```js\n(.*?)```/s.exec(page)[1];

test("the adapter in docs/adding-an-agent.md is under 100 lines, and delegates", async () => {
  const [sandbox, model] = [new Sandbox(), await startModel()];
  const code = example.replace(
    '"hostler/host"',
    `"${pathToFileURL(join(process.env.HOSTLER_TEST_BUILD, "host.js")).href}"`,
  );
  const env = { ...sandbox.env, HOSTLER_RUNTIMES: sandbox.home, MODEL_URL: model.url, MODEL_NAME: "small" };
  const host = spawn(process.execPath, ["--input-type=module", "--eval", code], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(async () => {
    host.kill();
    await Promise.all([once(host, "exit"), model.close()]);
    sandbox.remove();
  });
  await once(host.stdout, "data");
  const prompt = script({ tool: "create_session", input: { prompt: script({ say: "From the child." }), wait: true } });

  const args = ["run", "--agent", "local", "--permissions", "full", prompt];
  const { code: exitCode, stdout } = await new Command(args, { cwd: sandbox.folder(), env }).finished;

  expect(example.split("\n").length).toBeLessThan(100);
  expect(stdout).toMatch(/RESULT .*"outcome":"completed".*From the child\./s);
  expect(exitCode).toBe(0);
  expect(model.requests.map((request) => request.model)).toEqual(["small", "small", "small"]);
});
