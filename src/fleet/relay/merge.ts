// Merging the work of another machine's session into a checkout here.
import { checkedOut, type PlanUser } from "../../host/changes/merging.ts";
import { gitIn, projectOf } from "../../host/folders.ts";
import type { Host } from "../../host/host.ts";
import { sessionOf } from "../../host/targets.ts";
import { invalid } from "../../protocol/errors.ts";
import type { SessionId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { planMerge } from "../../workspace/changes/merge.ts";
import { knownCommits, unpackWork } from "../../workspace/changes/pack.ts";
import type { Git } from "../../workspace/git/git.ts";
import type { Fleet } from "../fleet.ts";
import { behind } from "./channels.ts";
import { SLOW_CALL_MS } from "./epochs.ts";
import { WORK } from "./wire.ts";

const ORIGIN_KEY = "folder";

/** The folder here from which a session was started elsewhere. */
const origins = ({ store }: Host) => store.documents<string>("startedFrom");

export const noteOrigin = (host: Host, session: SessionId, folder: string): void =>
  origins(host).set(session, ORIGIN_KEY, folder);

export async function withMergePlan<Result>(fleet: Fleet, chat: Chat, machine: string, use: PlanUser<Result>) {
  const { host } = fleet;
  const { checkpoints } = host.changesets;
  const git = await destinationOf(fleet, chat);
  const project = projectOf(git.folder);
  const request = { channel: chat.uri, haves: await knownCommits(git) };
  const { pack, root, leader: named, source } = await fleet.carrier.live.call(machine, WORK, request, SLOW_CALL_MS);
  const found = behind(host, named)?.chat;
  const leader = found?.sessionId === chat.sessionId ? found : chat;

  return host.changesets.exclusively(project, async () => {
    await unpackWork(git, Buffer.from(pack, "base64"));
    const history = checkpoints.of(leader);
    const merged = history?.root === root && history.project === project ? history.merged : undefined;
    const plan = await planMerge({ ...source, merged, isElsewhere: true }, await checkedOut(host, git));
    return use(plan, (made) => checkpoints.noteFetchedMerge(leader, { git, project, root }, made));
  });
}

/** Where it was started from, by a chat or a person here, and else this host's clone of its project. */
async function destinationOf({ host, remotes }: Fleet, chat: Chat): Promise<Git> {
  const { ledger } = host;
  const { id, project, remote } = sessionOf(host, chat);
  const parentId = chat.ancestors.at(-1);
  const parent = parentId && ledger.findChat(parentId);
  const isParentHere = parent && parent.machine === undefined;
  if (isParentHere) await host.worktrees.ensure(parent.id);
  const folders = [
    isParentHere && sessionOf(host, ledger.chat(parent.id)).cwd,
    origins(host).get(id, ORIGIN_KEY),
    project,
  ];
  for (const cwd of folders) {
    const git = cwd && !cwd.startsWith("@") && gitIn(host, { cwd, project: projectOf(cwd) });
    if (git && remote !== undefined && (await remotes.read(projectOf(git.folder))) === remote) return git;
  }
  throw invalid(
    `This host knows of no clone of ${remote ?? "that session's project"} to merge into. ` +
      "In one, take the work with `hostler diff SESSION | git apply`.",
  );
}
