// OPENCODE_CONFIG_CONTENT, which OpenCode lays over its config files: the user's own, with the host's settings added.
import { parse, type ParseError } from "jsonc-parser";
import * as z from "zod";
import { AgentError } from "../../agent.ts";
import type { Launch } from "../side-channel.ts";
import { projectConfigs, userConfigs } from "./config-files.ts";
import { ASK_FOR_ALL } from "./permissions.ts";
import type { UntrustedProject } from "./project.ts";

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore"];

const section = z.record(z.string(), z.unknown()).optional();
/** A bare action stands for one rule that matches everything. */
const permission = z.union([z.string().transform((action) => ({ "*": action })), section]).optional();

const contentSchema = z.looseObject({
  permission,
  agent: z.record(z.string(), z.looseObject({ permission })).optional(),
  experimental: section,
  command: section,
  instructions: z.array(z.string()).optional(),
  skills: z.looseObject({ paths: z.array(z.string()).optional() }).optional(),
});

type Content = z.infer<typeof contentSchema>;

export async function configContent({ env, cwd, trusted }: Launch, project?: UntrustedProject): Promise<string> {
  const own = ownContent(env.OPENCODE_CONFIG_CONTENT || "{}");
  const files = [...(await userConfigs(env)), ...(trusted ? await projectConfigs(cwd) : [])];
  // An agent's own rules come after the general ones, so each needs the host's rule too.
  const agents = [...BUILT_IN_AGENTS, ...files.flatMap((file) => file.agents), ...Object.keys(own.agent ?? {})];
  const skillPaths = files.findLast((file) => file.skillPaths.length > 0)?.skillPaths ?? [];
  return JSON.stringify({
    ...asking(own),
    agent: Object.fromEntries(agents.map((name) => [name, asking(own.agent?.[name] ?? {})])),
    // Otherwise a denial ends the turn.
    experimental: { ...own.experimental, continue_loop_on_deny: true },
    ...(project && projectSettings(project, own, skillPaths)),
  });
}

function ownContent(text: string): Content {
  const errors: ParseError[] = [];
  const content = contentSchema.safeParse(parse(text, errors, { allowTrailingComma: true })).data;
  if (content && errors.length === 0) return content;
  throw new AgentError("failed", "OPENCODE_CONFIG_CONTENT is not a valid OpenCode config. Correct it, or unset it.");
}

function asking<Scope extends Pick<Content, "permission">>(scope: Scope): Scope {
  return { ...scope, permission: { ...scope.permission, [ASK_FOR_ALL]: "ask" } };
}

function projectSettings(project: UntrustedProject, own: Content, userSkillPaths: string[]): Content {
  const commands = project.commands.map(({ name, template }) => [inert(name), { template: inert(template) }]);
  // OpenCode joins lists of instructions, but lets a list of skills replace the one in the user's files.
  const paths = [...(own.skills?.paths ?? userSkillPaths), ...project.skillPaths.map(inert)];
  return {
    command: { ...Object.fromEntries(commands), ...own.command },
    instructions: [...project.instructions.map(inert), ...(own.instructions ?? [])],
    ...(project.skillPaths.length > 0 && { skills: { ...own.skills, paths } }),
  };
}

/** OpenCode replaces `{env:NAME}` and `{file:PATH}` anywhere in its config, which a stranger's text must not use. */
function inert(text: string): string {
  return text.replace(/\{(?=env:|file:)/g, "{ ");
}
