// What an agent loads from the project, and what waits for the person's trust.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { partner, type Profile } from "../support/agents/index.ts";
import { onEveryAgent, unique, type Fixtures } from "../support/conformance.ts";
import { writeFile, type TestChat } from "../support/host/index.ts";
import { allText, newPrompt, script, type ModelRequest } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

const mcpServer = join(import.meta.dirname, "../fixtures/mcp-server.mjs");
const instructions = "Always mind the marmots.";
const commandText = "Report on the marmots.";

/** A chat, after its first turn, in a project that has all that the runtime can load. */
function furnished({ agent, rig, share }: Pick<Fixtures, "agent" | "rig" | "share">, trust: "trusted" | "untrusted") {
  return share(trust, async () => {
    const { project } = agent;
    const folder = rig.host.sandbox.project();
    project.instructions(folder, instructions);
    project.skill?.(folder, "count-marmots", "Counts the marmots on a hillside.");
    project.command?.(folder, "marmots", commandText);
    project.hook?.(folder, `touch ${join(folder, "hook-ran")}`);
    project.mcpServer?.(folder, "weather", process.execPath, [mcpServer, join(folder, "server-ran")]);
    if (trust === "trusted") await rig.host.client.request("x-hostler/trust", { folder, trusted: true });
    const chat = await rig.open(agent, { folder });
    await chat.send(script());
    return chat;
  });
}

async function requestFor(rig: Rig, chat: TestChat, text = ""): Promise<ModelRequest> {
  const prompt = script();
  await chat.send(`${text} ${prompt}`.trim());
  return rig.model.started(prompt);
}

/** The prompt that runs the project's command, or what would if the runtime had such commands. */
function slashCommand({ project }: Profile, chat: TestChat): string {
  return project.command?.(chat.folder, "marmots", commandText) ?? "/marmots";
}

onEveryAgent((test) => {
  test("loads the project's instructions, trusted or not", async ({ agent, rig, share }) => {
    for (const trust of ["untrusted", "trusted"] as const) {
      const chat = await furnished({ agent, rig, share }, trust);

      expect(allText(await requestFor(rig, chat))).toContain(instructions);
    }
  });

  test("loads the project's skills, trusted or not", async ({ agent, rig, share, instead }) => {
    if (!agent.project.skill) instead("absent");
    for (const trust of ["untrusted", "trusted"] as const) {
      const chat = await furnished({ agent, rig, share }, trust);

      expect(allText(await requestFor(rig, chat)).includes("count-marmots")).toBe(Boolean(agent.project.skill));
    }
  });

  test("runs the project's slash commands, trusted or not", async ({ agent, rig, share, instead }) => {
    if (!agent.project.command) instead("absent");
    for (const trust of ["untrusted", "trusted"] as const) {
      const chat = await furnished({ agent, rig, share }, trust);

      await chat.send(slashCommand(agent, chat));

      const { messages } = await requestFor(rig, chat);
      const prompts = messages.flatMap(({ role, text }) => (role === "user" ? text : [])).join("\n");
      expect(prompts).toContain(agent.project.command ? commandText : "/marmots");
    }
  });

  test("runs a repository's hooks only once its folder is trusted", async ({ agent, rig, share, instead }) => {
    if (!agent.project.hook) instead("absent");
    const untrusted = await furnished({ agent, rig, share }, "untrusted");
    const trusted = await furnished({ agent, rig, share }, "trusted");

    await expect.poll(() => existsSync(join(trusted.folder, "hook-ran"))).toBe(Boolean(agent.project.hook));
    expect(existsSync(join(untrusted.folder, "hook-ran"))).toBe(false);
  });

  test("runs a repository's MCP servers only once its folder is trusted", async ({ agent, rig, share, instead }) => {
    const untrusted = await furnished({ agent, rig, share }, "untrusted");
    const trusted = await furnished({ agent, rig, share }, "trusted");
    const tool = agent.project.mcpTool?.("weather", "forecast") ?? "forecast";
    const hasForecast = async (chat: TestChat) => (await rig.call(chat, tool)).text.includes("Sleet, then sun.");

    // A runtime may begin a turn while its servers are still starting.
    await expect.poll(() => hasForecast(trusted)).toBe(Boolean(agent.project.mcpServer));
    expect(await hasForecast(untrusted)).toBe(false);
    expect(existsSync(join(untrusted.folder, "server-ran"))).toBe(false);
    if (!agent.project.mcpServer) return instead("absent");

    await trusted.setLevel("edits");
    const denied = await rig.call(trusted, tool, {}, { choice: "deny" });
    expect(denied.asked).toHaveLength(1);
    expect(denied.text).not.toContain("Sleet");
  });

  test("takes another agent's slash command and @file as plain text", async ({ agent, rig, share }) => {
    const chat = await furnished({ agent, rig, share }, "untrusted");
    const sender = await rig.open(partner, { folder: chat.folder });
    const [secret, prompt] = [unique("secret"), script()];
    writeFile(join(chat.folder, "secret.txt"), secret);
    const message = `${slashCommand(agent, chat)} and @secret.txt ${prompt}`;

    await rig.call(sender, "send_message", { session: chat.uri, message, notify: false });
    await chat.answered(prompt);

    const request = await rig.model.started(prompt);
    expect(newPrompt(request)).toContain(message);
    expect(newPrompt(request)).not.toContain(commandText);
    expect(allText(request)).not.toContain(secret);
  });
});
