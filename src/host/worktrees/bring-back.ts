// Putting a worktree on disk: for the first time, after it was put away, or after someone removed it.
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { invalid } from "../../protocol/errors.ts";
import type { Site } from "../../store/records.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { readable } from "../../workspace/changes/trees.ts";
import { isCheckout } from "../../workspace/git/checkout.ts";
import { checkOut, isWorktree, occupies, removeHalfMade, unregister } from "../../workspace/worktrees/check-out.ts";
import { copyIgnored } from "../../workspace/worktrees/copies.ts";
import { moveBack, sweep } from "../../workspace/worktrees/leftovers.ts";
import { cloneSubmodules } from "../../workspace/worktrees/submodules.ts";
import type { Host } from "../host.ts";
import { showSavedWork } from "./reports.ts";
import { adoptSaved, salvage } from "./saved-work.ts";
import { keptFolderOf, notAWorktree, preparationFor, refOf, repositoryOf, siteAt, updateSite } from "./sites.ts";

export async function bringBack(host: Host, path: string): Promise<void> {
  const site = await steady(host, path);
  if (site.phase.kind === "present") return;
  if (occupies(path)) throw invalid(`The worktree cannot be made, since ${path} is in its way. Move that elsewhere.`);
  updateSite(host, path, { phase: { kind: "checkingOut" }, unsettled: true });
  const notes = await fill(host, site);
  updateSite(host, path, { phase: { kind: "unpacking" }, needsSetUp: true, notes: [...site.notes, ...notes] });
  await steady(host, path);
  showSavedWork(host, path, undefined);
}

/** Finishes or undoes whatever was cut short, and so leaves the worktree either present or absent. */
export async function steady(host: Host, path: string): Promise<Site> {
  const site = siteAt(host, path);
  const { phase } = site;
  const repository = repositoryOf(host, site);
  const kept = keptFolderOf(site);
  const absent = async (changes?: Partial<Site>) => {
    await unregister(repository, path);
    updateSite(host, path, { ...changes, phase: { kind: "absent" }, seen: undefined });
    return steady(host, path);
  };

  switch (phase.kind) {
    case "absent":
      return (await adoptSaved(host, site)) ?? site;
    case "checkingOut":
      await removeHalfMade(repository, path);
      return absent();
    case "unpacking":
      if (occupies(kept)) await moveBack(kept, path);
      return updateSite(host, path, { phase: { kind: "present" } });
    case "removing":
      if (isWorktree(path)) return updateSite(host, path, { phase: { kind: "present" } });
      if (occupies(kept)) await sweep(repository, kept, site.state.commit, phase);
      return absent();
    case "present": {
      if (isWorktree(path)) return site;
      if (occupies(path)) throw notAWorktree(path, site.project);
      return absent({ notes: [await salvage(host, path)] });
    }
  }
}

/** Resolves with what the person should know of the result. */
async function fill(host: Host, site: Site): Promise<string[]> {
  const { path, source } = site.worktree;
  // A checkout that outlived a killed host would write into the folder while the next host clears it.
  const tracked = host.options.supervisor.track();
  try {
    const repository = repositoryOf(host, site, tracked.env);
    await repository.run(["update-ref", refOf(site, "start"), site.start.commit]);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const { isDetached, unsmudged } = await checkOut(repository, path, site.state);

    const origin = [source, site.project].find(isCheckout);
    const { copy = [] } = preparationFor(host, site.project);
    if (origin) await copyIgnored(repository.at(origin), path, copy);
    const empty = await cloneSubmodules(repository.at(path), origin ?? source, keptFolderOf(site));
    // Git has ended by itself, so the turn need not wait for a look at every process on the machine.
    void tracked.kill();
    return [
      isDetached ? `Its HEAD is detached, since ${site.state.branch} has moved or is checked out elsewhere.` : "",
      unsmudged.length > 0
        ? `Until \`hostler trust\` lets their filter run, these files are as git stores them: ${nameList(unsmudged.map(readable))}.`
        : "",
      empty.length > 0 ? `These submodules are empty until \`git submodule update --init\`: ${empty.join(", ")}.` : "",
    ].filter(Boolean);
  } catch (error) {
    await tracked.kill();
    throw error;
  }
}
