// `create_session` for another machine.
import * as z from "zod";
import type { RemoteChild } from "../host/delegation/errands-route.ts";
import { handOff } from "../host/delegation/hand-off.ts";
import { guardCreation } from "../host/delegation/limits.ts";
import { notJoined, type Place, placeSession, type Wish } from "../host/fleet-route.ts";
import { projectOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { callerScope } from "../host/models.ts";
import { linkTo, sessionOf } from "../host/targets.ts";
import { headline } from "../host/text.ts";
import { captureStart, checkoutAround } from "../host/worktrees/start.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import type { PermissionLevel } from "../protocol/extensions.ts";
import { type ModelInput, providerOf } from "./child-model.ts";
import { describeWork } from "./describe.ts";
import type { HandOffInput } from "./input.ts";
import type { Plan, ToolContext } from "./tool.ts";
import { waitAfter } from "./waiting.ts";
import { resolveWorkspace } from "./workspace.ts";
import { BRINGING_BACK, explainGitFailure } from "./workspaces/child-worktree.ts";

export const machineField = z.string().max(200).optional().describe("In a fleet: a machine's name or label, or any.");

interface Input extends ModelInput, HandOffInput {
  prompt: string;
  title?: string;
  machine?: string;
  workspace?: string;
  worktree?: boolean;
  relationship?: string;
}

/** `localFolder` is absent if this machine has no checkout of it. */
type ChildPlace = Place & { localFolder?: string };

/** Absent if the child is to run on this host. */
export async function placeChild(
  context: ToolContext,
  input: Input,
  level: PermissionLevel,
): Promise<ChildPlace | undefined> {
  const { host, caller } = context;
  const { machine, model, reasoningEffort: effort } = input;
  if (machine === undefined && (!host.fleet || input.relationship === "currentSession")) return undefined;
  if (input.relationship === "currentSession") {
    throw invalid("A chat runs on its session's machine. Leave out relationship, or machine.");
  }
  const where = whereIn(context, input);
  const localFolder = where.project === undefined ? where.folder : undefined;
  const scope = { ...callerScope(host, caller()), model: caller().model };
  const place = await placeSession(host, {
    ...where,
    machine,
    agent: providerOf(input),
    model,
    effort,
    level,
    bringsFiles: localFolder !== undefined && input.worktree !== false,
    caller: scope,
  });
  return place && { ...place, localFolder };
}

/** A workspace that is not here may name a project that the other machine offers. */
function whereIn({ host, caller }: ToolContext, { workspace, machine }: Input): Pick<Wish, "folder" | "project"> {
  const own = sessionOf(host, caller());
  try {
    return { folder: workspace === undefined ? own.cwd : resolveWorkspace(host, own, workspace) };
  } catch (error) {
    if (machine === undefined || !host.fleet || !(error instanceof ProtocolError)) throw error;
    return { folder: own.cwd, project: workspace };
  }
}

export async function planRemoteChild(
  { host, caller }: ToolContext,
  input: Input,
  place: ChildPlace,
  level: () => PermissionLevel,
): Promise<Plan> {
  const { machine, agent, model, cwd, localFolder } = place;
  const title = input.title ?? headline(input.prompt);
  // Even one that only reads gets a worktree, since it cannot share its parent's folder.
  const wanted = input.worktree ?? (localFolder !== undefined || level() !== "read-only");
  const isolation = wanted ? "worktree" : "folder";
  const start = wanted && localFolder !== undefined ? await startFrom(host, localFolder) : undefined;
  const source = start ? `with the work in ${localFolder}, which is sent there` : `from the last commit on ${machine}`;
  return {
    guard() {
      guardCreation(host, caller(), agent);
      const project = localFolder === undefined ? `${machine}:${place.project}` : projectOf(localFolder);
      return {
        intents: [{ kind: "createSession", project, level: level() }],
        title: `Start a ${place.displayName} session on ${machine}?`,
        details: [
          describeWork({ machine, agent, model: model?.id, cwd, level: level() }),
          ...(wanted ? [`Worktree: a new one, ${source}`] : []),
          `Prompt:\n${input.prompt}`,
        ].join("\n"),
      };
    },
    act() {
      if (!host.fleet) throw notJoined();
      const child = host.fleet.errands.addChild(caller(), { place, title, level: level(), isolation, start });
      handOff(host, caller(), child, { text: input.prompt, model, isFirst: true, notify: input.notify ?? true });
      const sentence = `Created a ${agent} session on ${machine}: ${linkTo(host, child)}\n${STARTS[start ? "yours" : isolation]}`;
      return { sentence, wait: waitAfter(input, child.id) };
    },
  };
}

/** Without its branch, whose name means nothing in the other clone. */
async function startFrom(host: Host, folder: string): Promise<RemoteChild["start"]> {
  const { head, commit } = await captureStart(host, checkoutAround(host, folder)).catch((error: unknown) => {
    throw explainGitFailure(error, folder);
  });
  return { project: projectOf(folder), state: { head, commit } };
}

const STARTS = {
  yours: `It works in its own worktree, with your commits and files as they are now, unless ignored or huge. ${BRINGING_BACK}`,
  worktree: `It works in its own worktree, from the last commit of that machine's checkout. ${BRINGING_BACK}`,
  folder: "It works in that machine's checkout, as it is there. None of your commits or edits were sent there.",
};
