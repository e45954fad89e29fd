// OPENCODE_CONFIG_CONTENT, which OpenCode lays over its config files: the user's own, with the host's settings added.
import { parse, type ParseError } from "jsonc-parser";
import * as z from "zod";
import { AgentError } from "../../agent.ts";
import type { SwitchedOff } from "../../loaded.ts";
import type { Launch } from "../side-channel.ts";
import { type Config, projectConfigs, userConfigs } from "./config-files.ts";
import { ASK_FOR_ALL } from "./permissions.ts";
import type { UntrustedProject } from "./project.ts";

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore"];

/** Matches the permission "skill". As a key that nobody else uses, it lands after the user's keys. */
const SKILL_PERMISSION = "skill**";

const section = z.record(z.string(), z.unknown()).optional();
/** A bare action stands for one rule that matches everything. */
const permission = z.union([z.string().transform((action) => ({ "*": action })), section]).optional();

const contentSchema = z.looseObject({
  permission,
  agent: z.record(z.string(), z.looseObject({ permission })).optional(),
  experimental: section,
  command: section,
  mcp: z.record(z.string(), z.looseObject({})).optional(),
  shell: z.string().optional(),
  instructions: z.array(z.string()).optional(),
  skills: z.looseObject({ paths: z.array(z.string()).optional() }).optional(),
});

type Content = z.infer<typeof contentSchema>;

export async function configContent(launch: Launch, project?: UntrustedProject, shell?: string): Promise<string> {
  const { switchedOff } = launch;
  const [own, files] = [ownContent(launch), await loadedFiles(launch)];
  // An agent's own rules come after the general ones, so each needs the host's rule too.
  const agents = [...BUILT_IN_AGENTS, ...files.flatMap((file) => file.agents), ...Object.keys(own.agent ?? {})];
  const skillPaths = files.findLast((file) => file.skillPaths.length > 0)?.skillPaths ?? [];
  return JSON.stringify({
    ...asking(own, switchedOff),
    agent: Object.fromEntries(agents.map((name) => [name, asking(own.agent?.[name] ?? {}, switchedOff)])),
    ...(shell && { shell }),
    ...(switchedOff && { mcp: withoutServers(own.mcp, switchedOff) }),
    // Otherwise a denial ends the turn.
    experimental: { ...own.experimental, continue_loop_on_deny: true },
    ...(project && projectSettings(project, own, skillPaths)),
  });
}

export async function configuredShell(launch: Launch): Promise<string | undefined> {
  return ownContent(launch).shell ?? (await loadedFiles(launch)).findLast(({ shell }) => shell)?.shell;
}

async function loadedFiles({ env, cwd, trusted }: Launch): Promise<Config[]> {
  return [...(await userConfigs(env)), ...(trusted ? await projectConfigs(cwd) : [])];
}

function ownContent({ env }: Launch): Content {
  const text = env.OPENCODE_CONFIG_CONTENT || "{}";
  const errors: ParseError[] = [];
  const content = contentSchema.safeParse(parse(text, errors, { allowTrailingComma: true })).data;
  if (content && errors.length === 0) return content;
  throw new AgentError("failed", "OPENCODE_CONFIG_CONTENT is not a valid OpenCode config. Correct it, or unset it.");
}

function asking<Scope extends Pick<Content, "permission">>(scope: Scope, off?: SwitchedOff): Scope {
  const skills = off && { [SKILL_PERMISSION]: Object.fromEntries(off.skills.map((name) => [inert(name), "deny"])) };
  return { ...scope, permission: { ...scope.permission, [ASK_FOR_ALL]: "ask", ...skills } };
}

function withoutServers(own: Content["mcp"], { mcpServers }: SwitchedOff): Content["mcp"] {
  return { ...own, ...Object.fromEntries(mcpServers.map((name) => [inert(name), { ...own?.[name], enabled: false }])) };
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
