// The ref that keeps a worktree's work, and what a worktree that has gone is made from again. The record of a site may
// be older than that ref, as after a backup is restored.
import type { CheckoutState, Site } from "../../store/records.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { commitOf } from "../../workspace/git/commits.ts";
import { readSaved, salvageState } from "../../workspace/worktrees/state.ts";
import type { Host } from "../host.ts";
import { refOf, repositoryOf, siteAt, updateSite, usersOf } from "./sites.ts";

/** Work in the ref that the site does not know of may be nowhere else, so it gets a ref of its own. */
export async function keepSaved(host: Host, site: Site, state: CheckoutState): Promise<void> {
  const git = repositoryOf(host, site);
  const ref = refOf(site, "saved");
  const old = await commitOf(git, ref);
  if (old && old !== site.state.commit) await git.run(["update-ref", `${ref}-${old.slice(0, 8)}`, old]);
  await git.run(["update-ref", ref, state.commit]);
  updateSite(host, site.worktree.path, { state });
}

/** For a worktree that is not on disk. Takes up work that was saved after all that the site knows of. */
export async function adoptSaved(host: Host, site: Site): Promise<Site | undefined> {
  const git = repositoryOf(host, site);
  const commit = await commitOf(git, refOf(site, "saved"));
  if (!commit || commit === site.state.commit) return undefined;
  const { head, atSeconds } = await readSaved(git, commit);
  if (site.seen && atSeconds < site.seen.atSeconds) return undefined;
  await forgetMerges(host, site);
  return updateSite(host, site.worktree.path, { state: { ...site.state, head, commit }, seen: undefined });
}

/** For a worktree whose folder has gone unasked. Resolves with what to say once it is made again. */
export async function salvage(host: Host, path: string): Promise<string> {
  for (const { chat } of usersOf(host, path)) await host.changesets.checkpoints.settled(chat.sessionId);
  const site = siteAt(host, path);
  const note = `The worktree ${path} had been removed, and has been made again from`;
  if (await adoptSaved(host, site)) return `${note} ${refOf(site, "saved")}.`;

  const { state, isFromCheckpoint, lost } = await salvageState(repositoryOf(host, site), site.state, site.seen);
  if (!isFromCheckpoint) await forgetMerges(host, site);
  await keepSaved(host, site, state);
  const from = `${note} its branch and ${isFromCheckpoint ? "its last checkpoint" : "the files that it was last given"}`;
  const named = lost.length > 0 ? ` These were in no checkpoint, and are lost: ${nameList(lost)}.` : "";
  return `${from}, without later edits or ignored files.${named}`;
}

/** Otherwise the next merge would take the loss of what was merged for new work, and undo it. */
async function forgetMerges(host: Host, site: Site): Promise<void> {
  for (const { chat } of usersOf(host, site.worktree.path)) {
    await host.changesets.checkpoints.noteMerge(chat, repositoryOf(host, site), undefined);
  }
}
