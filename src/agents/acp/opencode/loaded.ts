// OpenCode's skills and MCP servers, of which ACP says nothing. It does not tell which instructions it has read.
import { isAbsolute } from "node:path";
import * as z from "zod";
import { type LoadedItem, type LoadedMcpServer, needsSignIn } from "../../loaded.ts";
import { HOST_SERVER } from "../tool-use.ts";
import type { OpenCodeApi } from "./api.ts";

const description = z.string().optional();
const skillsSchema = z.array(z.object({ name: z.string(), description, location: z.string() }));
const serversSchema = z.record(z.string(), z.object({ status: z.string(), error: z.string().optional() }));
const configSchema = z.object({ command: z.record(z.string(), z.object({ description })).default({}) });

export async function listLoaded(api: OpenCodeApi): Promise<LoadedItem[]> {
  const [skills, servers] = await Promise.all([listSkills(api), api.get("/mcp", serversSchema)]);
  return [...skills, ...Object.entries(servers).flatMap(([name, status]) => serverOf(name, status))];
}

/** From the config, since asking for the commands themselves would start the user's MCP servers. */
export async function listCommands(api: OpenCodeApi): Promise<LoadedItem[]> {
  const [skills, { command }] = await Promise.all([listSkills(api), api.get("/config", configSchema)]);
  return [
    ...Object.entries(command).map(([name, each]): LoadedItem => ({ kind: "command", name, ...each })),
    ...skills,
  ];
}

export function setMcpServer(api: OpenCodeApi, name: string, running: boolean): Promise<void> {
  return api.send("POST", `/mcp/${encodeURIComponent(name)}/${running ? "connect" : "disconnect"}`, {});
}

async function listSkills(api: OpenCodeApi): Promise<LoadedItem[]> {
  const skills = await api.get("/skill", skillsSchema);
  return skills.map(({ location, ...skill }) => ({
    kind: "skill",
    ...skill,
    path: isAbsolute(location) ? location : undefined,
  }));
}

function serverOf(name: string, { status, error }: { status: string; error?: string }): LoadedMcpServer[] {
  if (name === HOST_SERVER || status === "disabled") return [];
  if (status === "needs_auth") return [{ kind: "mcpServer", name, ...needsSignIn("OpenCode") }];
  return [{ kind: "mcpServer", name, state: status === "connected" ? "ready" : "error", error }];
}
