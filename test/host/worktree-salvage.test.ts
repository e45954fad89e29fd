// A worktree that has gone without the host's knowing comes back with all that git still holds of it.
import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Meta } from "../../src/client/index.ts";
import { repositoryHost } from "../support/host/repository.ts";

type Host = Awaited<ReturnType<typeof repositoryHost>>;

const remove = async ({ wire }: Host, { session }: { session: string }): Promise<string> =>
  (await wire.result("disposeSession", { channel: session }))._meta[Meta.savedWork];

const savedRefs = ({ repo }: Host): string[] =>
  repo.git("for-each-ref", "--format=%(refname)", "refs/hostler/saved").match(/.+/g) ?? [];

async function setArchived(host: Host, { session }: { session: string }, isArchived: boolean): Promise<void> {
  await host.wire.dispatch(session, { type: "session/isArchivedChanged", isArchived });
  const isAway = async () => (await host.wire.state(session))._meta?.[Meta.savedWork] !== undefined;
  await expect.poll(isAway, { timeout: 60_000 }).toBe(isArchived);
}

/** Resolves with a function that takes the host's data back to this moment. */
async function backUp(host: Host, { chat }: { chat: string }): Promise<() => Promise<void>> {
  const { data } = host.rig.sandbox;
  const whileStopped = async (work: () => void) => {
    await host.rig.host.close();
    work();
    await host.restart();
    await host.wire.state(chat);
  };
  await whileStopped(() => cpSync(data, `${data}.backup`, { recursive: true }));
  return () => whileStopped(() => (rmSync(data, { recursive: true }), renameSync(`${data}.backup`, data)));
}

describe("a worktree that is removed by hand", () => {
  test("comes back from its last checkpoint, and merges on from the last merge", async () => {
    const host = await repositoryHost();
    const work = await host.worker(({ write }) => write("new.txt", "first\n"));
    await work.merge();
    await work.turn(({ write, path }) => (write("new.txt", "second\n"), rmSync(path("b.txt"))));
    rmSync(work.place.folder, { recursive: true });
    host.repo.git("gc", "--prune=now");

    expect((await work.merge()).result.message).toMatch(/^Merged b.txt, new.txt/);
    expect([host.repo.read("new.txt"), existsSync(host.repo.path("b.txt"))]).toEqual(["second\n", false]);
  });

  test("has its work saved when its session is deleted", async () => {
    const host = await repositoryHost();
    const work = await host.worker(({ write }) => write("new.txt", "new\n"));
    rmSync(work.place.folder, { recursive: true });

    expect(await remove(host, work)).toContain("its work saved");
    expect(host.repo.git("show", `${savedRefs(host)[0]}:new.txt`)).toBe("new");
  });

  test("keeps both the edits after a commit and the commits after its last checkpoint", async () => {
    const host = await repositoryHost();
    const work = await host.worker(({ write, commitAll }) => {
      write("a.txt", "committed\n");
      commitAll("Work");
      for (const name of ["a.txt", "b.txt"]) write(name, "uncommitted\n");
    });
    work.place.write("b.txt", "the person's\n");
    work.place.git("commit", "-m", "Finish", "b.txt");
    host.repo.git("worktree", "remove", "--force", work.place.folder);

    await work.turn();

    expect(["a.txt", "b.txt"].map(work.place.read)).toEqual(["uncommitted\n", "the person's\n"]);
    expect(work.place.git("status", "--porcelain")).toBe(" M a.txt");
  });

  test("comes back as it was unarchived, if that is later than its last checkpoint", async () => {
    const host = await repositoryHost();
    const work = await host.worker(({ write }) => write("new.txt", "the agent's\n"));
    work.place.write("new.txt", "the person's\n");
    await setArchived(host, work, true);
    await setArchived(host, work, false);
    rmSync(work.place.folder, { recursive: true });

    expect((await work.turn(), work.place.read("new.txt"))).toBe("the person's\n");
  });
});

describe("after restoring a backup, a session that was deleted since", () => {
  test.each(["in use", "archived"])("and was %s gets its saved work back", async (state) => {
    const host = await repositoryHost();
    const work = await host.worker(({ write }) => write("new.txt", "before the backup\n"));
    if (state === "archived") await setArchived(host, work, true);
    const restore = await backUp(host, work);
    await work.turn(({ write }) => write("new.txt", "after the backup\n"));
    await remove(host, work);
    host.repo.git("gc", "--prune=now");
    await restore();

    await work.turn(({ write }) => write("b.txt", "edited\n"));

    expect(await work.listed()).toEqual(["modified b.txt", "added new.txt"]);
    await work.merge();
    expect(host.repo.read("new.txt")).toBe("after the backup\n");
  });

  test("keeps its saved work when it is deleted again", async () => {
    const host = await repositoryHost();
    const work = await host.worker(() => {});
    const restore = await backUp(host, work);
    await work.turn(({ write }) => write("new.txt", "new\n"));
    await remove(host, work);
    await restore();

    expect(await remove(host, work)).toContain("its work saved");
    expect(savedRefs(host).map((ref) => host.repo.git("show", `${ref}:new.txt`))).toEqual(["new"]);
  });
});

test("saved work that the host has no record of is neither replaced nor dropped", async () => {
  const host = await repositoryHost();
  const work = await host.worker(() => {});
  const restore = await backUp(host, work);
  await work.turn(({ write }) => write("new.txt", "new\n"));
  await setArchived(host, work, true);
  await setArchived(host, work, false);
  await restore();
  rmSync(work.place.path("new.txt"));

  await remove(host, work);

  expect(savedRefs(host).map((ref) => host.repo.git("show", `${ref}:new.txt`))).toEqual(["new"]);
});

test("the changes of a worktree whose project has been renamed say how to repair it", async () => {
  const host = await repositoryHost();
  const work = await host.worker(({ write }) => write("new.txt", "new\n"));
  renameSync(host.repo.folder, `${host.repo.folder}-renamed`);

  for (const scope of ["session", "turn/last"]) {
    const { error } = await host.wire.call("x-hostler/patch", { channel: work.channel(scope) });
    expect(error.message).toMatch(/no longer a worktree.*git worktree repair/);
  }
});
