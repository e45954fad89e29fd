// `create_session` for another machine.
import * as z from "zod";
import { handOff } from "../host/delegation/hand-off.ts";
import { guardCreation } from "../host/delegation/limits.ts";
import { notJoined, type Place, placeSession, type Wish } from "../host/fleet-route.ts";
import { projectOf } from "../host/folders.ts";
import { callerScope } from "../host/models.ts";
import { linkTo, sessionOf } from "../host/targets.ts";
import { headline } from "../host/text.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import type { PermissionLevel } from "../protocol/extensions.ts";
import { type ModelInput, providerOf } from "./child-model.ts";
import { describeWork } from "./describe.ts";
import type { HandOffInput } from "./input.ts";
import type { Plan, ToolContext } from "./tool.ts";
import { waitAfter } from "./waiting.ts";
import { resolveWorkspace } from "./workspace.ts";

export const machineField = z
  .string()
  .max(200)
  .optional()
  .describe("In a fleet: a machine's name or label, or any. There it starts from that machine's checkout, not yours.");

interface Input extends ModelInput, HandOffInput {
  prompt: string;
  title?: string;
  machine?: string;
  workspace?: string;
  worktree?: boolean;
  relationship?: string;
}

/** `localProject` is absent if this machine has no checkout of it. */
type ChildPlace = Place & { localProject?: string };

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
  const scope = { ...callerScope(host, caller()), model: caller().model };
  const place = await placeSession(host, {
    ...where,
    machine,
    agent: providerOf(input),
    model,
    effort,
    level,
    caller: scope,
  });
  return place && { ...place, localProject: where.project === undefined ? projectOf(where.folder) : undefined };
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

export function planRemoteChild(
  { host, caller }: ToolContext,
  input: Input,
  place: ChildPlace,
  level: () => PermissionLevel,
): Plan {
  const { machine, agent, model, cwd } = place;
  const isolation = (input.worktree ?? level() !== "read-only") ? "worktree" : "folder";
  return {
    guard() {
      guardCreation(host, caller(), agent);
      const project = place.localProject ?? `${machine}:${place.project}`;
      return {
        intents: [{ kind: "createSession", project, level: level() }],
        title: `Start a ${place.displayName} session on ${machine}?`,
        details: [
          describeWork({ machine, agent, model: model?.id, cwd, level: level() }),
          ...(isolation === "worktree" ? [`Worktree: a new one, from the last commit on ${machine}`] : []),
          `Prompt:\n${input.prompt}`,
        ].join("\n"),
      };
    },
    act() {
      if (!host.fleet) throw notJoined();
      const title = input.title ?? headline(input.prompt);
      const child = host.fleet.errands.addChild(caller(), { place, title, level: level(), isolation });
      handOff(host, caller(), child, { text: input.prompt, model, isFirst: true, notify: input.notify ?? true });
      const sentence = `Created a ${agent} session on ${machine}: ${linkTo(host, child)}\n${STARTS[isolation]}`;
      return { sentence, wait: waitAfter(input, child.id) };
    },
  };
}

const STARTS = {
  worktree:
    "It works in its own worktree, from the last commit of that machine's checkout. None of your commits or edits were " +
    "sent there. Its edits stay there: get_changes shows them, and merge_session brings them back.",
  folder: "It works in that machine's checkout, as it is there. None of your commits or edits were sent there.",
};
