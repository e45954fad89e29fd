import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { replyText } from "../../src/client/index.ts";
import { mcpUrlOf } from "../../src/config/agent-credential.ts";
import { exchange, jsonOf } from "../support/host/history.ts";
import { pairDevice } from "../support/host/http.ts";
import { hostForTest, Sandbox, type TestHost } from "../support/host/index.ts";
import { McpCaller } from "../support/host/mcp.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

function restore(backup: string) {
  const sandbox = new Sandbox();
  mkdirSync(sandbox.data, { recursive: true });
  copyFileSync(backup, join(sandbox.data, "hostler.db"));
  return hostForTest({ sandbox });
}

test("a backup made while a chat streams restores whole", async () => {
  const host = await scriptedHost();
  const finished = await host.openChat();
  await exchange(host, finished, "Remember the heron\0", "I will. 鷺", [10, 0.5]);
  const [streaming, turn] = await host.begin("Count");
  let said = "";
  const counting = setInterval(() => {
    const word = `${said.length} `;
    said += word;
    turn.say(word);
  }, 2);
  onTestFinished(() => clearInterval(counting));
  const seen = await streaming.feed.until(({ activeTurn }) => replyText(activeTurn));

  const { file } = await jsonOf(host, "backup", `${host.sandbox.root}/back ups?/`);

  clearInterval(counting);
  turn.end();
  expect(replyText(await streaming.answered("Count"))).toBe(said);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(join(file, ".."))).toEqual([expect.stringMatching(/^hostler-\d{8}T\d{6}Z\.db$/)]);
  const copy = new DatabaseSync(file, { readOnly: true });
  expect(copy.prepare("PRAGMA integrity_check").all()).toEqual([{ integrity_check: "ok" }]);
  copy.close();

  const restored = await restore(file);
  expect((await restored.chat(finished.uri)).state.turns).toEqual(finished.state.turns);
  const [cutOff] = (await restored.chat(streaming.uri)).state.turns;
  expect(cutOff.responseParts.at(-1).error.errorType).toBe("interrupted");
  expect([replyText(cutOff).startsWith(seen), said.startsWith(replyText(cutOff))]).toEqual([true, true]);
  expect((await restored.client.request("x-hostler/search", { query: "鷺" })).hits).toHaveLength(1);
  expect((await restored.client.request("x-hostler/usage", {})).total.costUsd).toBe(0.5);
});

test("a restored host takes a message on its first start", async () => {
  const host = await hostForTest();
  const { file } = await jsonOf(host, "backup", host.sandbox.folder());

  const chat = await (await restore(file)).openChat();

  expect(await chat.send("hello")).toMatchObject({ state: "complete" });
});

test("with no host it copies what a killed one left, leaves out tokens, and overwrites only when told", async () => {
  const host = await hostForTest();
  const chat = await host.openChat({ folder: host.sandbox.folder() });
  await host.client.dispatch(chat.session.uri, { type: "session/titleChanged", title: "Kept" });
  await host.kill();
  const file = join(host.sandbox.folder(), "latest.db");
  const database = join(host.sandbox.data, "hostler.db");
  writeFileSync(file, "precious");
  const refusal = async (...args: string[]) => (await host.run(["backup", ...args])).stderr;

  expect(await refusal(file)).toContain("--force");
  expect(await refusal(database, "--force")).toContain("the data folder itself");
  expect(await refusal(file, "--force", "--data", host.sandbox.folder())).toContain("nothing to back up");
  expect(readFileSync(file, "utf8")).toBe("precious");

  expect((await host.run(["backup", file, "--force"])).code).toBe(0);
  await host.noProcessesLeft();
  expect(await (await restore(file)).sessions()).toMatchObject([{ title: "Kept" }]);

  await host.restart();
  await pairDevice(host);
  const admission = { name: "Editor", folder: host.sandbox.folder(), lasting: true };
  const { token } = await host.client.request("x-hostler/admitCaller", admission);
  await host.run(["backup", file, "--force"]);
  const restored = await restore(file);
  expect(await restored.client.request("x-hostler/devices", {})).toEqual({ devices: [] });
  const asCaller = ({ url }: TestHost) =>
    McpCaller.at({ url: mcpUrlOf(url), headers: { authorization: `Bearer ${token}` } });
  await asCaller(host);
  await expect(asCaller(restored)).rejects.toThrow(/token is missing or wrong/);
});
