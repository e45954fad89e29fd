// The shape of one target under `notifications` in config.jsonc.
import * as z from "zod";
import { withHome } from "./home.ts";

const NOTIFICATION_EVENTS = ["needs-input", "finished", "failed", "limit"] as const;
export type NotificationEvent = (typeof NOTIFICATION_EVENTS)[number];

/** A secret that is pasted here by mistake would be quoted wherever the variable is said to be unset. */
export const variable = z.string().regex(/^[a-zA-Z_]\w*$/, "give the name of an environment variable, not its value");

export const notificationTargetSchema = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("The webhook. For ntfy, the topic's address."),
    urlEnv: variable.optional().describe("In place of url, the environment variable that holds it."),
    tokenEnv: variable.optional().describe("The environment variable that holds a bearer token."),
    format: z
      .enum(["json", "ntfy", "slack"])
      .optional()
      .describe("The default is ntfy for ntfy.sh, slack for hooks.slack.com, and otherwise json."),
    command: z
      .array(z.string().overwrite(withHome))
      .min(1)
      .optional()
      .describe("In place of a webhook, a program and its arguments. It gets the notification on its input."),
    on: z.array(z.enum(NOTIFICATION_EVENTS)).optional().describe("The events to send. The default is all."),
    details: z.boolean().optional().describe("Set to false to leave out replies, errors and requests."),
  })
  .refine(
    ({ url, urlEnv, command }) => [url, urlEnv, command].filter(Boolean).length === 1,
    "give exactly one of url, urlEnv and command",
  );

export type NotificationTarget = z.infer<typeof notificationTargetSchema>;
