// Sets up one session through OpenCode's HTTP API, and follows it there.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { AgentError, type ConversationContext, type PermissionDecision } from "../../agent.ts";
import type { SessionWatch } from "../side-channel.ts";
import { HOST_SERVER } from "../tool-use.ts";
import type { OpenCodeApi } from "./api.ts";
import { parseEvent, permissionRequestSchema } from "./events.ts";
import { ruleSchema, sessionRules } from "./permissions.ts";
import { SessionEvents } from "./session-events.ts";
import type { ShellLines } from "./shell-gate.ts";

/** OpenCode runs these while it fills in a command's template, without asking. An argument may expand to nothing. */
const TEMPLATE_SHELL = /!(?:\$\w+)*`([^`]+)`/g;

const rules = z.array(ruleSchema);
const agentsSchema = z.array(z.object({ name: z.string(), permission: rules }));
const sessionSchema = z.object({ agent: z.string().optional(), permission: rules.default([]) });
const commandsSchema = z.array(z.object({ name: z.string(), template: z.string().catch("") }));
const foldersSchema = z.object({ directory: z.string(), worktree: z.string() });
const statusesSchema = z.record(z.string(), z.object({ type: z.string() }));

export async function watchSession(
  api: OpenCodeApi,
  sessionId: string,
  context: ConversationContext,
): Promise<SessionWatch & { shellLines: ShellLines }> {
  const folders = await api.get("/path", foldersSchema);
  const events = new SessionEvents(sessionId, context, folders, (id, decision) => reply(api, id, decision));
  await Promise.all([
    forceAsking(api, sessionId, context),
    api.subscribe((json) => {
      const event = parseEvent(json);
      if (event) events.receive(event);
    }),
  ]);
  return {
    shellLines: events.shellLines,
    async admitCommand(name) {
      if (context.switchedOff?.skills.includes(name)) return false;
      const command = (await api.get("/command", commandsSchema)).find((candidate) => candidate.name === name);
      for (const [, line = ""] of command?.template.matchAll(TEMPLATE_SHELL) ?? []) {
        const decision = await events.shellLines.confirmAhead(line);
        if (!decision.allowed) throw new AgentError("failed", `/${name} runs \`${line}\`. ${decision.reason}`);
      }
      // OpenCode knows /compact without listing it, and drops a prompt that starts with any other unknown command.
      return command !== undefined || name === "compact";
    },
    answerTo: (call) => events.reads.answerTo(call),
    async deny(toolCallId, reason) {
      const pending = await api.get("/permission", z.array(permissionRequestSchema));
      const request = pending.find(({ tool }) => tool?.callID === toolCallId);
      if (request) await reply(api, request.id, { allowed: false, reason });
    },
    isBusy: async () => ((await api.get("/session/status", statusesSchema))[sessionId]?.type ?? "idle") !== "idle",
    failedStatus: () => events.failedStatus,
  };
}

async function forceAsking(api: OpenCodeApi, sessionId: string, { tools }: ConversationContext): Promise<void> {
  const path = `/session/${encodeURIComponent(sessionId)}`;
  const [agents, session] = await Promise.all([api.get("/agent", agentsSchema), api.get(path, sessionSchema)]);
  // The default agent is listed first.
  const own = agents.find(({ name }) => name === session.agent) ?? agents[0];
  const permission = sessionRules(
    own?.permission ?? [],
    agents.map((agent) => agent.permission),
    tools.map(({ name }) => `${HOST_SERVER}_${name}`),
  );
  // Rules can only be added, and a resumed session has those of its last run.
  if (isDeepStrictEqual(session.permission.slice(-permission.length), permission)) return;
  await api.send("PATCH", path, { permission });
}

async function reply(api: OpenCodeApi, requestId: string, decision: PermissionDecision): Promise<void> {
  const answer = decision.allowed ? { reply: "once" } : { reply: "reject", message: decision.reason };
  await api.send("POST", `/permission/${encodeURIComponent(requestId)}/reply`, answer).catch(() => {
    // A cancel, or the refusal of a parallel call, has withdrawn the request.
  });
}
