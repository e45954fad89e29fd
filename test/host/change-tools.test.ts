// How an agent reads and merges another session's changes.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { repositoryHost } from "../support/host/repository.ts";

async function parentOf(host, permissionLevel: string, folder?: string) {
  const parent = await host.open({ permissionLevel }, folder);
  const turn = await parent.begin();
  const call = (name: string, input: object) => turn.callTool({ id: randomUUID(), name, input });
  return {
    call,
    json: async (name: string, input: object) => JSON.parse((await call(name, input)).text),
    asked: () => host.wire.action((action) => action.turnId === turn.turnId && action.confirmationTitle),
    approve: ({ turnId, toolCallId }) =>
      host.wire.dispatch(parent.chat, {
        type: "chat/toolCallConfirmed",
        turnId,
        toolCallId,
        approved: true,
        confirmed: "user-action",
      }),
  };
}

test("get_changes pages the files and the diff within the size of a result", async () => {
  const host = await repositoryHost();
  const text = "é→😀\n".repeat(3000);
  const child = await host.worker(({ write }) => write("wide.txt", text));
  await child.turn(({ write }) => {
    for (let index = 0; index < 300; index++) write(`many/${index}.txt`, `${index}\n`);
  });
  const { call, json } = await parentOf(host, "read-only");
  const pages = async (input: object) => {
    const all = [];
    do all.push(await json("get_changes", { session: child.session, ...input, cursor: all.at(-1)?.nextCursor }));
    while (all.at(-1).nextCursor);
    expect(Math.max(...all.map((page) => Buffer.byteLength(JSON.stringify(page))))).toBeLessThan(10_000);
    return all;
  };

  expect((await pages({})).flatMap(({ files }) => files)).toHaveLength(301);
  expect(await pages({ turn: 1 })).toMatchObject([{ files: [{ path: "wide.txt", status: "added", added: 3000 }] }]);
  const diff = (await pages({ diff: true, path: "wide.txt" })).map((page) => page.diff).join("");
  expect(diff.split("@@\n")[1]).toBe(text.replaceAll("é", "+é"));
  expect(await call("get_changes", { session: child.session, turn: 3 })).toEqual({
    ok: false,
    text: "The chat has no turn 3.",
  });
  expect((await json("list_sessions", { withChanges: true })).sessions).toMatchObject([
    { session: child.session, changes: { files: 301, additions: 3300 } },
  ]);
});

test("another project's session can be read only with a person's word, and never merged", async () => {
  const host = await repositoryHost();
  const child = await host.worker(({ write }) => write("new.txt", "new\n"));
  const stranger = await parentOf(host, "full", host.rig.sandbox.project());

  expect((await stranger.call("merge_session", { session: child.session })).text).toMatch(
    /outside this chat's project/,
  );
  const reading = stranger.json("get_changes", { session: child.session });
  await stranger.approve(await stranger.asked());
  expect((await reading).files).toMatchObject([{ path: "new.txt" }]);
});

test("merge_session is refused to a reader, and asks even where edits are allowed", async () => {
  const host = await repositoryHost();
  const child = await host.worker(({ write }) => write("new.txt", "new\n"));
  const input = { session: child.session, message: "Take it" };
  expect((await (await parentOf(host, "read-only")).call("merge_session", input)).text).toMatch(/read-only/);

  const late = await parentOf(host, "edits");
  const stale = late.call("merge_session", input);
  const request = await late.asked();
  child.place.write("unseen.txt", "added after the person was asked\n");
  await late.approve(request);
  expect((await stale).text).toMatch(/has changed since/);

  const parent = await parentOf(host, "edits");
  const merging = parent.json("merge_session", input);
  const asked = await parent.asked();
  expect(JSON.stringify(asked.invocationMessage)).toContain("Files: new.txt, unseen.txt");
  expect(asked.options.map(({ id }) => id)).not.toContain("allow-task");
  expect(host.repo.git("status", "--porcelain")).toBe("");
  await parent.approve(asked);
  expect((await merging).result).toMatch(/^Merged/);
  expect(host.repo.git("log", "-1", "--format=%s")).toBe("Take it");
  expect((await parent.call("merge_session", input)).text).toMatch(/^Nothing to merge/);
});
