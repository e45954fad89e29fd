import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exchange, jsonOf } from "../support/host/history.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

test("an export has every turn in order, with the content that is stored by reference", async () => {
  const host = await scriptedHost();
  const chat = await host.openChat();
  for (let turn = 1; turn <= 52; turn++) await exchange(host, chat, `Message ${turn}.`);
  const data = Buffer.alloc(100_000, 0xfe).toString("base64");
  const attachments = [{ type: "embeddedResource", label: "shot.png", contentType: "image/png", data }];
  await chat.start("Still running", { attachments });
  const { context } = await host.turn("Still running");
  // Long enough to be read in two ranges, which part within a character.
  const [input, output] = [{ text: "i".repeat(70_000) }, `\ufeffa${"界".repeat(1_100_000)} the end\x1b[0m`];
  context.emit({ type: "toolStarted", use: { id: "1", name: "big", title: "Big", input, effect: { kind: "other" } } });
  context.emit({ type: "toolEnded", id: "1", ok: true, output });

  const document = await jsonOf(host, "export", chat.uri);
  expect(document).toMatchObject({ format: "hostler-export", version: 1, sessions: [{ title: "Message 1." }] });
  const { turns } = document.sessions[0].chats[0];
  expect(turns.slice(0, -1)).toEqual(chat.state.turns);
  expect(turns.at(-1).message.attachments).toEqual(attachments);
  const { toolCall } = turns.at(-1).responseParts[0];
  expect(JSON.parse(toolCall.toolInput)).toEqual(input);
  expect(toolCall.content.at(-1).text === output).toBe(true);

  const { stdout } = await host.run(["export"]);
  expect(stdout).toMatch(/### Turn 52\n[^#]*```text\nMessage 52\.\n```[^#]*### Turn 53\n[^#]*State: `running`/);
  expect(stdout.slice(-30)).toContain("界 the end␛[0m\n```");
});

test("a tree has the sessions that descend from it, and a file is private and not overwritten", async () => {
  const host = await scriptedHost();
  const [chat, turn] = await host.begin("Root");
  await turn.call("create_chat", { prompt: "Peer", notify: false });
  const child = await host.spawn(await host.turn("Peer"), "Child");
  await host.spawn(child, "Grandchild");
  await host.begin("Stranger");
  const titles = ({ sessions }) => sessions.map(({ chats }) => chats.map(({ title }) => title));

  expect(titles(await jsonOf(host, "export", chat.uri))).toEqual([["Root", "Peer"]]);

  const folder = host.sandbox.folder();
  const file = join(folder, "tree.json");
  await host.run(["export", chat.uri, "--tree", "-o", file]);
  const tree = JSON.parse(readFileSync(file, "utf8"));
  expect(titles(tree)).toEqual([["Root", "Peer"], ["Child"], ["Grandchild"]]);
  expect(tree.sessions[1].chats[0].parent).toBe(tree.sessions[0].chats[1].chat);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  expect(await host.run(["export", child.link, "-o", file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  expect((await host.run(["export", "no-such-session", "-o", file, "--force"])).code).toBe(1);
  expect([readdirSync(folder), JSON.parse(readFileSync(file, "utf8"))]).toEqual([["tree.json"], tree]);
});
