// get_commits, which is how a read-only agent reads history.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout } from "../support/host/repository.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

async function reviewer() {
  const host = await scriptedHost();
  const repo = checkout(host.sandbox, host.sandbox.project({ "a.txt": "one\n" }));
  repo.git("switch", "-c", "topic");
  repo.write("a.txt", "one\ntwo\n");
  repo.commitAll("Add two\n\nOne was not enough.");
  repo.git("switch", "main");
  repo.write("b.txt", "later\n");
  repo.commitAll("Move main on");
  const [, turn] = await host.begin("Review", { folder: repo.folder, level: "read-only" });
  const read = async (input: object) => (await turn.call("get_commits", input)).data.text;
  return { host, repo, turn, read };
}

test("gives commits, diffs, files and blame, in pages that agree while the branch moves", async () => {
  const { repo, turn, read } = await reviewer();

  expect((await read({})).match(/^commit /gm)).toHaveLength(2);
  expect(await read({ path: "a.txt" })).not.toContain("Move main on");
  expect(await read({ revision: "main..topic" })).toMatch(/^commit \w+\nAuthor: Test.*One was not enough.\s*$/s);
  expect(await read({ revision: "topic", show: "diff" })).toMatch(/Add two.*\n\+two\n$/s);
  expect(await read({ revision: "main~1", show: "diff" })).toContain("+one\n");
  for (const revision of ["main..topic", "main...topic", "..topic"]) {
    expect(await read({ revision, show: "stat" })).toBe("1\t0\ta.txt\n");
  }
  expect(await read({ revision: "topic", show: "file", path: repo.path("a.txt") })).toBe("one\ntwo\n");
  expect(await read({ revision: "topic", show: "blame", path: "a.txt" })).toMatch(/\(Test .* 2\) two\n$/);
  repo.git("merge", "topic", "-m", "Take the topic");
  expect(await read({ show: "stat" })).toMatch(/Take the topic\s+1\t0\ta.txt\n$/);

  const wide = '"é→😀\n'.repeat(2000);
  repo.write("wide.txt", wide);
  repo.commitAll("Widen");
  let whole = "";
  for (let cursor; whole === "" || cursor;) {
    const { text, data } = await turn.call("get_commits", { show: "file", path: "wide.txt", cursor });
    expect(Buffer.byteLength(text)).toBeLessThan(10_000);
    whole += data.text;
    cursor = data.nextCursor;
    repo.write("wide.txt", `${whole.length}\n`);
    repo.commitAll("Narrow");
  }
  expect(whole).toBe(wide);
});

test("takes names as data, and runs none of a trusted repository's programs", async () => {
  const { host, repo, turn, read } = await reviewer();
  const trace = join(host.sandbox.folder("traces"), "ran");
  expect((await host.run(["trust", repo.folder])).code).toBe(0);
  repo.write(".git/info/attributes", "* diff=own filter=own\n");
  const programs = ["core.pager", "core.fsmonitor", "diff.external", "diff.own.command", "diff.own.textconv"];
  for (const key of [...programs, "filter.own.clean", "filter.own.smudge"]) {
    repo.git("config", key, `touch ${trace}; cat`);
  }

  for (const show of ["log", "stat", "diff", "file", "blame"]) {
    expect(await read({ revision: "topic", show, path: "a.txt" })).toContain("two");
    const option = `--output=${trace}`;
    for (const revision of [option, `main..${option}`, "nothing\0"]) {
      expect((await turn.attempt("get_commits", { revision, show })).text).toContain("has no commit");
    }
    await turn.attempt("get_commits", { show, path: option });
  }

  expect(existsSync(trace)).toBe(false);
  expect((await turn.attempt("get_commits", { cursor: "--all@0" })).text).toContain("Start again");
  expect((await turn.attempt("get_commits", { show: "file", path: "none.txt" })).text).toContain("none.txt");
});
