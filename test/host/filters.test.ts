// A filter in a repository's own config, such as git-crypt's, runs only once the repository is trusted.
import { existsSync, renameSync, rmSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FILE_KEY } from "../../src/client/index.ts";
import { type Checkout, repositoryHost } from "../support/host/repository.ts";
import { worktreeHost } from "../support/host/worktrees.ts";

const ROT13 = "tr a-zA-Z n-za-mN-ZA-M";

/** Commits db.secret, which git stores as "cnffjbeq". */
function encrypt(repo: Checkout, scope = "--local"): void {
  for (const key of ["clean", "smudge"]) repo.git("config", scope, `filter.crypt.${key}`, ROT13);
  repo.git("config", scope, "filter.crypt.required", "true");
  repo.write(".gitattributes", "*.secret filter=crypt\n");
  repo.write("db.secret", "password\n");
  // Git rereads a file that is as new as the index.
  utimesSync(repo.path("db.secret"), 1000, 1000);
  repo.commitAll("Encrypt");
}

async function encryptedHost() {
  const host = await repositoryHost();
  encrypt(host.repo);
  const trust = () => host.wire.result("x-hostler/trust", { folder: host.repo.folder, trusted: true });
  return Object.assign(host, { trust });
}

/** Reachable or not. */
const allObjects = ({ git }: Checkout): string => git("cat-file", "--batch-all-objects", "--batch");

const refusal = (...files: string[]) => ({ message: expect.stringContaining("hostler trust"), data: { files } });

describe("a file whose filter does not run", () => {
  test("is not merged or stored until the repository is trusted, and is then filtered", async () => {
    const { repo, worker, trust } = await encryptedHost();
    const work = await worker(({ write }) => (write("new.secret", "token\n"), write("b.txt", "edited\n")));
    const before = repo.fingerprint();

    expect((await work.merge()).error).toMatchObject(refusal("new.secret"));
    expect(repo.fingerprint()).toEqual(before);
    expect(allObjects(repo)).not.toContain("token");

    await trust();
    expect((await work.merge()).result.message).toMatch(/^Merged b.txt, new.secret into/);
    expect(repo.git("show", "HEAD:new.secret", "HEAD:db.secret")).toBe("gbxra\ncnffjbeq");
    expect([repo.read("new.secret"), work.place.read("db.secret")]).toEqual(["token\n", "password\n"]);
    expect(work.place.git("status", "--porcelain")).toBe(" M b.txt\n?? new.secret");
    expect(allObjects(repo)).not.toMatch(/token|password/);
  });

  test("is not committed, discarded or restored", async () => {
    const { repo, open, trust } = await encryptedHost();
    const session = await open();
    const turn = await session.turn(({ write }) => (write("db.secret", "token\n"), write("b.txt", "edited\n")));
    const before = repo.fingerprint();
    const target = { kind: "resource", resource: repo.uri("db.secret") };

    expect((await session.invoke("commit")).error).toMatchObject(refusal("db.secret"));
    expect((await session.invoke("discard-changes", "session", { target })).error).toMatchObject(refusal("db.secret"));
    expect((await session.invoke("restore-before", `turn/${turn}`)).error).toMatchObject(refusal("db.secret"));
    expect([repo.fingerprint(), repo.read("db.secret")]).toEqual([before, "token\n"]);
    expect(allObjects(repo)).not.toContain("token");

    await trust();
    await session.invoke("commit");
    expect(repo.git("show", "HEAD:db.secret")).toBe("gbxra");
    await session.invoke("restore-before", `turn/${turn}`);
    await session.invoke("restore-after", `turn/${turn}`);
    expect(repo.read("db.secret")).toBe("password\n");
  });

  test("is not written as git stores it, even if its attribute comes with the merge", async () => {
    const { repo, worker, trust } = await encryptedHost();
    const work = await worker(({ write, commitAll, path }) => {
      write("keys/.gitattributes", "*.pem filter=crypt\n");
      write("keys/a.pem", "token\n");
      utimesSync(path("keys/a.pem"), 1000, 1000);
      commitAll("Add a key");
    });

    expect((await work.merge()).error).toMatchObject(refusal("keys/a.pem"));
    await trust();
    await work.merge();
    expect([repo.read("keys/a.pem"), repo.git("show", "HEAD:db.secret")]).toEqual(["token\n", "cnffjbeq"]);
  });

  test("shows no content when it is touched, and holds up no other work", async () => {
    const { repo, wire, open, worker } = await encryptedHost();
    const touch = ({ path }: Checkout) => utimesSync(path("db.secret"), 2000, 2000);
    const session = await open();
    await session.turn(touch);
    const work = await worker((place) => (touch(place), place.write("b.txt", "edited\n")));

    const { files } = await wire.result("x-hostler/changes", { channel: session.channel() });
    expect(files.map(({ _meta }) => _meta[FILE_KEY].kind)).toEqual(["filtered"]);
    const patch = await wire.result("x-hostler/patch", { channel: session.channel() });
    expect(patch).toMatchObject({ data: "", leftOut: ["db.secret"] });
    expect((await work.merge()).result.message).toMatch(/^Merged b.txt into main/);
    expect([repo.read("db.secret"), repo.git("status", "--porcelain")]).toEqual(["password\n", ""]);
    expect(allObjects(repo)).not.toContain("password");
  });

  test("is not filtered twice if it was moved before the repository was trusted", async () => {
    const { repo, worker, trust } = await encryptedHost();
    const work = await worker(({ path }) => renameSync(path("db.secret"), path("moved é.secret")));
    await trust();

    await work.merge();

    expect([repo.git("show", "HEAD:moved é.secret"), repo.read("moved é.secret")]).toEqual(["cnffjbeq", "password\n"]);
  });

  test("stays in the worktree if its filter fails once trusted", async () => {
    const { repo, worker, trust } = await encryptedHost();
    const work = await worker(({ write }) => write("b.txt", "edited\n"));
    repo.git("config", "filter.crypt.smudge", "false");
    await trust();

    expect((await work.merge()).error.message).toContain("smudge filter crypt failed");
    expect([work.place.read("db.secret"), existsSync(`${work.place.folder}.smudged`)]).toEqual(["cnffjbeq\n", false]);
  });

  test("is kept beside a worktree that is put away, in no ref, and comes back", async () => {
    const { repo, isolated } = await worktreeHost();
    encrypt(repo);
    const session = await isolated();
    const place = await session.turn(({ write }) => (write("db.secret", "token 1"), write("new.secret", "token 2")));
    expect(await session.remarks()).toMatch(/hostler trust.*db\.secret/);

    expect(await session.archive()).toContain(`kept in ${place.folder}.kept`);
    expect(allObjects(repo)).not.toContain("token");
    await session.unarchive();
    expect(["db.secret", "new.secret"].map(place.read)).toEqual(["token 1", "token 2"]);
  });

  test("is named as lost if its worktree is removed by hand", async () => {
    const { wire, worker } = await encryptedHost();
    const work = await worker(({ write }) => write("new.secret", "token\n"));
    rmSync(work.place.folder, { recursive: true });

    await work.turn();

    expect(JSON.stringify((await wire.state(work.chat)).turns.at(-1))).toMatch(/are lost: new\.secret/);
    expect(existsSync(work.place.path("new.secret"))).toBe(false);
  });
});

test("the person's own filter runs in an untrusted repository, even if that repeats it", async () => {
  const { repo, worker } = await repositoryHost();
  encrypt(repo, "--global");
  repo.git("config", "filter.crypt.clean", ROT13);
  const work = await worker(({ write }) => write("new.secret", "token\n"));

  await work.merge();

  expect([repo.git("show", "HEAD:new.secret"), repo.read("new.secret")]).toEqual(["gbxra", "token\n"]);
});
