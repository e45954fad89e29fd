import { expect, test } from "vitest";
import { puppetHost } from "../support/host/puppet.ts";
import { jsonIn } from "../support/rig.ts";

const KEY = "agentHost/sessionArtifacts";
const site = (link: string, isArtifact = false) => ({ type: "website", label: "A site", isArtifact, link });

async function openTurn() {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { session, chat } = await rig.open(wire);
  const turn = await rig.begin(wire, chat);
  return {
    rig,
    chat,
    turn,
    add: (...items: object[]) => turn.callTool({ name: "add_artifact_or_reference", input: { items } }),
    recorded: async () => (await wire.state(session))._meta?.[KEY],
  };
}

test("each type keeps its own fields, and the list is in the session's entry after a restart", async () => {
  const { rig, chat, add } = await openTurn();
  const common = { label: "It", isArtifact: true };
  const entries = [
    { ...common, type: "pullRequest", link: "https://github.com/example/project/pull/1" },
    { ...common, type: "issue", link: "https://notgithub.com/1" },
    { ...common, type: "commit", link: "https://example.com/c", commitHash: "abc123" },
    { ...common, type: "file", uri: "file:///tmp/report.md" },
  ];

  await add(...entries.map((item) => ({ link: "file:///ignored", uri: null, commitHash: "", ...item })));
  await rig.restart();

  const { items } = await (await rig.connect()).result("listSessions");
  expect(items[0]._meta[KEY]).toEqual(
    entries.map((entry, index) => ({ ...entry, id: expect.any(String), chat, isGitHub: [true, false][index] })),
  );
});

test("an address is recorded once, and an artifact takes a reference's place but never the reverse", async () => {
  const { add, recorded } = await openTurn();
  const link = "https://example.com/";

  const { results } = jsonIn((await add(site(link), site(link), site(link, true), site(link))).text);

  expect(results.map(({ outcome }: any) => outcome)).toEqual([
    "added",
    "alreadyRecorded",
    "promoted",
    "alreadyRecorded",
  ]);
  expect(await recorded()).toMatchObject([{ id: results[0].id, isArtifact: true }]);
});

test("one bad item fails the call with its cause, and nothing is recorded", async () => {
  const { add, recorded, turn } = await openTurn();
  const cases: [object, RegExp][] = [
    [site("file:///bin/sh"), /http or https/],
    [site("https://"), /http or https/],
    [{ ...site(""), type: "issue" }, /http or https/],
    [{ ...site("https://example.com/c"), type: "commit" }, /commitHash/],
    [{ ...site(""), type: "file", uri: "C:\\report.md" }, /scheme/],
    [{ ...site(""), type: "resource", uri: "ahp-chat:/other" }, /not artifacts/],
    [{ ...site("https://example.com/"), label: " " }, /label/],
  ];

  for (const [item, cause] of cases) {
    expect(await add(site("https://example.com/fine"), item)).toEqual({
      ok: false,
      text: expect.stringMatching(cause),
    });
  }

  expect(await recorded()).toBeUndefined();
  expect((await turn.callTool({ name: "remove_artifact_or_reference", input: { id: "none" } })).ok).toBe(false);
});

test("the list stops growing while one result can still hold it", async () => {
  const { add, recorded, turn } = await openTurn();

  let last = { ok: true, text: "" };
  for (let count = 0; last.ok && count < 500; count++) last = await add(site(`https://example.com/${count}`));

  expect(last.text).toMatch(/full/);
  const { text } = await turn.callTool({ name: "list_artifacts_and_references", input: {} });
  expect(Buffer.byteLength(text)).toBeLessThan(10_000);
  expect(jsonIn(text).items).toEqual(await recorded());
});
