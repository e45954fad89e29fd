import { randomUUID } from "node:crypto";
import * as z from "zod";
import { handOff } from "../host/delegation/hand-off.ts";
import { guardCreation } from "../host/delegation/limits.ts";
import { projectOf } from "../host/folders.ts";
import { levelOf } from "../host/session-config.ts";
import { createSession as addSession } from "../host/sessions.ts";
import { linkTo, sessionOf } from "../host/targets.ts";
import { headline } from "../host/text.ts";
import { invalid } from "../protocol/errors.ts";
import { PERMISSION_LEVELS } from "../protocol/extensions.ts";
import { sessionUri } from "../protocol/identity.ts";
import { chooseForChild, modelFields, providerOf } from "./child-model.ts";
import { planChat } from "./create-chat.ts";
import { describeWork, describeWorktree } from "./describe.ts";
import { handOffFields, messageText, title } from "./input.ts";
import { machineField, placeChild, planRemoteChild } from "./remote-child.ts";
import { defineTool } from "./tool.ts";
import { followWait, waitAfter } from "./waiting.ts";
import { resolveWorkspace } from "./workspace.ts";
import { announceWorktree, planWorktree } from "./workspaces/child-worktree.ts";

export const createSession = defineTool({
  name: "create_session",
  title: "Create a session",
  description:
    "Start a new session, on this agent or another, and give it work. It sees nothing of this conversation, so put " +
    "all that it needs in the prompt. You get a notice with its final text when it finishes, or at once with wait.",
  input: z.strictObject({
    prompt: messageText,
    title: title.optional(),
    ...modelFields,
    machine: machineField,
    workspace: z
      .string()
      .max(4096)
      .optional()
      .describe("A folder's path or URI, or a known project's name. The default is yours."),
    worktree: z
      .boolean()
      .optional()
      .describe("Its own git worktree, with your edits so far: give it relative paths. The default, unless read-only."),
    permissionLevel: z
      .enum(PERMISSION_LEVELS)
      .optional()
      .describe("The default is yours. More than yours needs the user."),
    relationship: z
      .enum(["independent", "currentSession"])
      .optional()
      .describe("currentSession makes a chat in this session instead."),
    ...handOffFields,
  }),
  actsOnce: true,
  async plan(context, input) {
    const { host, caller } = context;
    const own = () => sessionOf(host, caller());
    const level = () => input.permissionLevel ?? levelOf(own());
    const place = await placeChild(context, input, level());
    if (place) return planRemoteChild(context, input, place, level);
    const cwd = input.workspace === undefined ? own().cwd : resolveWorkspace(host, own(), input.workspace);
    if (input.relationship === "currentSession") {
      if (cwd === own().cwd && level() === levelOf(own()) && !input.worktree) return planChat(context, input, caller());
      throw invalid("A chat shares its session's folder and permission level. Leave out relationship to get others.");
    }
    const { agent, model } = await chooseForChild(host, caller(), input, providerOf(input));
    const name = input.title ?? headline(input.prompt);
    const worktree = await planWorktree(host, { cwd, title: name, level: level(), wanted: input.worktree });
    return {
      guard() {
        guardCreation(host, caller(), agent);
        return {
          intents: [{ kind: "createSession", project: projectOf(cwd), level: level() }],
          title: `Start a ${host.catalog.agent(agent).displayName} session?`,
          details: [
            describeWork({ agent, model: model?.id, cwd, level: level() }),
            ...(worktree ? [describeWorktree(host, cwd, worktree)] : []),
            `Prompt:\n${input.prompt}`,
          ].join("\n"),
        };
      },
      act() {
        const child = addSession(host, {
          uri: sessionUri(randomUUID()),
          agent,
          cwd,
          config: { permissionLevel: level(), isolation: worktree ? "worktree" : "folder" },
          worktree,
          title: name,
          parent: caller(),
        });
        handOff(host, caller(), child, { text: input.prompt, model, isFirst: true, notify: input.notify ?? true });
        const created = `Created a ${agent} session: ${linkTo(host, child)}`;
        const sentence = worktree ? `${created}\n${announceWorktree(host, cwd, worktree.name)}` : created;
        return { sentence, wait: waitAfter(input, child.id) };
      },
    };
  },
  follow: followWait,
});
