// OPENCODE_CONFIG_CONTENT, which OpenCode lays over its config files: the user's own, with the host's settings added.
import { join } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import * as z from "zod";
import { AgentError } from "../../agent.ts";
import { CONFIG_FILES, readConfig, userConfigFolder } from "./config-files.ts";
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

export async function configContent(env: Record<string, string>, project?: UntrustedProject): Promise<string> {
  const own = ownContent(env.OPENCODE_CONFIG_CONTENT || "{}");
  const askingAgents = BUILT_IN_AGENTS.map((name) => [name, asking(own.agent?.[name] ?? {})]);
  return JSON.stringify({
    ...asking(own),
    agent: { ...own.agent, ...Object.fromEntries(askingAgents) },
    // Otherwise a denial ends the turn.
    experimental: { ...own.experimental, continue_loop_on_deny: true },
    ...(project && (await projectSettings(project, own, env))),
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

async function projectSettings(project: UntrustedProject, own: Content, env: Record<string, string>): Promise<Content> {
  const commands = [...project.commands].map(([name, template]) => [inert(name), { template: inert(template) }]);
  const settings: Content = {
    command: { ...Object.fromEntries(commands), ...own.command },
    instructions: [...project.instructions.map(inert), ...(own.instructions ?? [])],
  };
  if (project.skillFolders.length === 0) return settings;
  // OpenCode joins lists of instructions, but lets this list replace the one in the user's files.
  const ownPaths = own.skills?.paths ?? (await userSkillPaths(env));
  return { ...settings, skills: { ...own.skills, paths: [...ownPaths, ...project.skillFolders.map(inert)] } };
}

async function userSkillPaths(env: Record<string, string>): Promise<string[]> {
  const folders = [userConfigFolder(env), env.OPENCODE_CONFIG_DIR].filter((folder) => folder !== undefined);
  const files = folders.flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name)));
  const configs = await Promise.all([...files, ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : [])].map(readConfig));
  return configs.flatMap(({ skills }) => skills.paths);
}

/** OpenCode replaces `{env:NAME}` and `{file:PATH}` anywhere in its config, which a stranger's text must not use. */
function inert(text: string): string {
  return text.replace(/\{(?=env:|file:)/g, "{ ");
}
