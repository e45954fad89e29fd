// What a child on another machine starts with.
import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { PAIR, scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import { checkout } from "../support/host/repository.ts";

test("a child starts with its parent's commits and edits, even after a cut, and only its own work is merged", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  b.repo.write("theirs.txt", "only on b\n");
  b.repo.commitAll("Go another way");
  a.repo.write("committed.txt", "unpushed\n");
  a.repo.commitAll("Keep it here");
  a.repo.write("README.md", "# Staged\n");
  a.repo.git("add", "README.md");
  a.repo.write("new.txt", "untracked\n");
  const before = [a.repo.git("status", "--porcelain"), b.repo.git("status", "--porcelain", "--branch")];
  const [lead, parent] = await a.begin("Lead", { level: "ask" });

  // The letter reaches b while a is away.
  const created = parent.call("create_session", { prompt: "Work", machine: "b" });
  await lead.confirmation();
  b.link.cut();
  await lead.approve();
  const { link } = await created;
  a.repo.write("later.txt", "after the call\n");
  parent.end();
  await lead.setLevel("full");
  await a.join(); // the server answers it after it has had the letter
  a.link.cut();
  b.link.mend();
  const chat = await vi.waitFor(() => b.chat(link), 60_000);
  await chat.feed.until((state) => JSON.stringify(state).includes("Waiting for a"));
  a.link.mend();

  const child = await b.turn("Work");
  const place = checkout(b.sandbox, child.context.cwd);
  expect(place.git("rev-parse", "HEAD")).toBe(a.repo.git("rev-parse", "HEAD"));
  expect([place.git("status", "--porcelain"), b.repo.git("status", "--porcelain", "--branch")]).toEqual(before);
  place.write("new.txt", "untracked, and improved\n");
  child.end();
  const { data } = await (await a.turn("has finished")).call("merge_session", { session: link });
  expect(data.result).toMatch(/^Merged new.txt into/);
  expect(a.repo.read("new.txt")).toBe("untracked, and improved\n");
});

test("a child that only reads gets its parent's folder too, less what is ignored, and none starts without them", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  a.repo.write("unpushed/new.txt", "to review\n");
  a.repo.write(".git/info/exclude", ".env\n");
  a.repo.write("unpushed/.env", "KEY=private\n");
  const [, parent] = await a.begin("Lead", { folder: a.repo.path("unpushed") });
  const review = { machine: "b", permissionLevel: "read-only" };
  const reviewer = await b.spawn(parent, "Review", review);
  expect(readdirSync(reviewer.context.cwd)).toEqual(["new.txt"]);

  writeFileSync(a.repo.path("large.bin"), randomBytes(33 * 2 ** 20));
  a.repo.git("config", "core.compression", "0");
  a.repo.commitAll("Add too much");
  const { data } = await parent.call("create_session", { ...review, prompt: "Too much", wait: true });
  expect(data.results).toMatchObject([{ outcome: "failed", error: expect.stringContaining("over 32 MB") }]);
  expect(b.prompts("Too much")).toEqual([]);

  await b.join({ level: "read-only" });
  await expect.poll(async () => (await a.status()).machines[1].level).toBe("read-only");
  expect((await parent.attempt("create_session", { ...review, prompt: "Again" })).text).toContain("worktree: false");
  const asItIs = { ...review, workspace: a.folder, worktree: false };
  expect((await b.spawn(parent, "As it is", asItIs)).context.cwd).toBe(b.folder);
});
