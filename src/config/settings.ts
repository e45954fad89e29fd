// The shape of config.jsonc.
import * as z from "zod";
import { limits } from "../protocol/schemas/values.ts";
import { withHome } from "./home.ts";
import { notificationTargetSchema, variable } from "./notification-settings.ts";

const NAME_ADVICE = 'Start with a letter, and use only letters, digits, ".", "_" and "-".';
// A pattern's flags would be lost in the JSON schema.
const name = z.string().regex(/^[a-zA-Z][\w.-]*$/, NAME_ADVICE);

const seconds = z.number().positive();

const origin = z
  .url({ protocol: /^https?$/ })
  .regex(/^\w+:\/\/[^/?#@]+\/?$/, "must have no path, as in https://example.com");

const transportSchema = z.strictObject({
  baseUrl: z.url({ protocol: /^https?$/ }).describe("The endpoint, as the agent's own base URL setting takes it."),
  apiKeyEnv: variable.optional().describe("The name of the environment variable that holds the key."),
  api: z
    .enum(["completions", "responses", "anthropic"])
    .optional()
    .describe("For Copilot, the API that the endpoint speaks. The default is completions."),
  models: z
    .array(z.union([z.string().min(1), z.strictObject({ id: z.string().min(1), name: z.string().min(1) })]))
    .min(1),
});

const agentSchema = z.strictObject({
  enabled: z.boolean().optional().describe("Set to false to leave the agent out."),
  displayName: z.string().min(1).optional(),
  preset: z.string().optional().describe("For an ACP agent, the preset to start from. The default is its name."),
  command: z
    .string()
    .min(1)
    .overwrite(withHome)
    .optional()
    .describe("The program to run, in place of the installed runtime."),
  args: z.array(z.string()).optional().describe("For an ACP agent, all its arguments. Otherwise they come first."),
  env: z.record(z.string(), z.string()).optional().describe("Added to the agent's environment."),
  transports: z.record(z.string().regex(/^[\w.-]+$/, NAME_ADVICE), transportSchema).optional(),
});

const preparationSchema = z.strictObject({
  copy: z
    .array(z.string().min(1))
    .optional()
    .describe("Git-ignored files to copy into each worktree, as globs from the repository's root."),
  setUp: z.string().optional().describe("A shell command to run in each worktree of a trusted project."),
  setUpSeconds: seconds.optional().describe("Before the set-up command is ended."),
});

export const settingsSchema = z.strictObject({
  $schema: z.string().optional().describe("For your editor. `hostler schema` prints the value."),
  defaultAgent: z.string().optional().describe("The agent for a session that names none."),
  agents: z.record(name, agentSchema).optional(),
  publicUrl: origin.optional().describe("Where other devices reach the host, through a proxy or its own TLS."),
  allowedOrigins: z.array(origin).optional().describe("Other web pages that may connect, if they have a token."),
  limits: limits().optional().describe("What the work that descends from one message of yours may use."),
  notifications: z
    .record(name, notificationTargetSchema)
    .optional()
    .describe(
      "Where to say that a task needs you, has finished, has failed or has reached a limit. Name each as you like.",
    ),
  worktrees: preparationSchema
    .extend({
      projects: z
        .record(
          z.string().regex(/^([/\\]|[a-zA-Z]:)/, "Give the repository's absolute path, with no ~."),
          preparationSchema,
        )
        .optional()
        .describe("The same keys for single repositories, by absolute path."),
    })
    .optional(),
  timeouts: z
    .strictObject({
      startSeconds: seconds.describe("For a runtime to start or resume a conversation."),
      cancelSeconds: seconds.describe("For a runtime to obey a cancel before it is killed."),
      silenceSeconds: seconds.describe("Without output before the host asks a runtime whether it is still busy."),
      idleSeconds: seconds.describe("Before an idle conversation's process is stopped."),
    })
    .partial()
    .optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type PreparationSettings = z.infer<typeof preparationSchema>;
export type AgentSettings = z.infer<typeof agentSchema>;
export type TransportSettings = z.infer<typeof transportSchema>;
