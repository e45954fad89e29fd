// Makes a worktree present or absent, as its chats now need. Nothing is removed until it has been saved.
import { rename } from "node:fs/promises";
import { messageOf } from "../../protocol/errors.ts";
import type { Site } from "../../store/records.ts";
import { isCheckout } from "../../workspace/git/checkout.ts";
import { treeOf } from "../../workspace/git/commits.ts";
import { occupies } from "../../workspace/worktrees/check-out.ts";
import { unchangedCopies } from "../../workspace/worktrees/copies.ts";
import { refuseUnsavable, unwatchedFiles, withheldFiles } from "../../workspace/worktrees/save.ts";
import { branchTip, captureState } from "../../workspace/worktrees/state.ts";
import { untouchedSubmodules } from "../../workspace/worktrees/submodules.ts";
import type { Host } from "../host.ts";
import { bringBack, steady } from "./bring-back.ts";
import { describeRemoval, describeStay, showSavedWork } from "./reports.ts";
import { keepSaved } from "./saved-work.ts";
import { keptFolderOf, needsIt, preparationFor, refOf, repositoryOf, updateSite, usersOf } from "./sites.ts";

/** Resolves with what became of its work, if its own chats are done with it. */
export async function settle(host: Host, path: string): Promise<string | undefined> {
  if (!host.store.sites.get(path)?.unsettled) return undefined;
  const report = usersOf(host, path).some(needsIt) ? await keep(host, path) : await putAway(host, path);
  if (report) host.log.info({ path }, report);
  showSavedWork(host, path, report);
  return report;
}

async function keep(host: Host, path: string): Promise<string | undefined> {
  await bringBack(host, path);
  const users = usersOf(host, path);
  // Otherwise it is settled when a turn ends, or by the review that an archiving meanwhile has queued.
  if (users.some(({ isArchived }) => !isArchived)) updateSite(host, path, { unsettled: false });
  return describeStay(host, path, users);
}

async function putAway(host: Host, path: string): Promise<string> {
  let report: string;
  try {
    const found = await steady(host, path);
    if (found.phase.kind === "present") await save(host, found);
    const site = await steady(host, path);
    const hasWork = await holdsWork(host, site);
    if (hasWork) await repositoryOf(host, site).run(["update-ref", refOf(site, "saved"), site.state.commit]);
    if (usersOf(host, path).length === 0) await dropRefs(host, site, hasWork);
    const kept = keptFolderOf(site);
    report = describeRemoval(site, { hasWork, kept: occupies(kept) ? kept : undefined });
  } catch (error) {
    host.worktrees.closing.throwIfAborted();
    report = `The worktree ${path} stays, since its work could not be saved: ${messageOf(error)}`;
  }
  const users = usersOf(host, path);
  if (users.length === 0) host.store.sites.remove(path);
  else updateSite(host, path, { unsettled: users.some(needsIt) });
  return report;
}

async function save(host: Host, site: Site): Promise<void> {
  const { path } = site.worktree;
  const repository = repositoryOf(host, site);
  const git = repository.at(path);
  const savedAtMs = Date.now(); // to be compared with the times of files, so not the host's clock
  await refuseUnsavable(git);
  const state = await captureState(git);
  await keepSaved(host, site, state);

  // Only the project is sure to outlast the worktree: its source may be another that is about to go.
  const { copy = [] } = preparationFor(host, site.project);
  const copies = isCheckout(site.project) ? await unchangedCopies(repository, path, copy) : [];
  const replaceable = [...copies, ...(await untouchedSubmodules(git, site.project))];
  const unsaved = [...(await unwatchedFiles(git)), ...(await withheldFiles(git))];
  updateSite(host, path, { phase: { kind: "removing", savedAtMs, replaceable, unsaved } });
  // From this one step on it is gone, and never a worktree with half of its files.
  await rename(path, keptFolderOf(site));
}

async function holdsWork(host: Host, site: Site): Promise<boolean> {
  const { start, state } = site;
  if (state.commit === start.commit && state.head === start.head) return false;
  if (state.head !== start.head || state.commit === state.head || start.commit === start.head) return true;
  const git = repositoryOf(host, site);
  const commits = [start, state].flatMap(({ commit }) => [commit, `${commit}^2`]);
  const [startFiles, startStaged, files, staged] = await Promise.all(commits.map((commit) => treeOf(git, commit)));
  return files !== startFiles || staged !== startStaged;
}

/** For a worktree that will never be made again. Its branch stays if anything was committed there. */
async function dropRefs(host: Host, site: Site, hasWork: boolean): Promise<void> {
  const git = repositoryOf(host, site);
  const { branch } = site.worktree;
  await git.attempt(["update-ref", "-d", refOf(site, "start")]);
  if (hasWork) return;
  await git.attempt(["update-ref", "-d", refOf(site, "saved"), site.state.commit]);
  // It refuses a branch that someone has checked out.
  if ((await branchTip(git, branch)) === site.start.head) await git.attempt(["branch", "-D", "--", branch]);
}
