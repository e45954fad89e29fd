// What an agent loads from the project, and what waits for the person's trust.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { type ClientAction, type Customization, FILE_KEY } from "../../src/client/index.ts";
import { partner, type Profile } from "../support/agents/index.ts";
import { SKILL_BODY } from "../support/agents/profile.ts";
import { onEveryAgent, rigForTest, unique, type Fixtures } from "../support/conformance.ts";
import { writeFile, type TestChat } from "../support/host/index.ts";
import { checkout } from "../support/host/repository.ts";
import { allText, newPrompt, script, type ModelRequest } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

const mcpServer = join(import.meta.dirname, "../fixtures/mcp-server.mjs");
const instructions = "Always mind the marmots.";
const commandText = "Report on the marmots.";

/** A project that has all that the runtime can load. */
function furnish({ project }: Profile, rig: Rig): string {
  const folder = rig.host.sandbox.project();
  project.instructions(folder, instructions);
  project.skill?.(folder, "count-marmots", "Counts the marmots on a hillside.");
  project.command?.(folder, "marmots", commandText);
  project.hook?.(folder, `touch ${join(folder, "hook-ran")}`);
  project.mcpServer?.(folder, "weather", process.execPath, [mcpServer, join(folder, "server-ran")]);
  return folder;
}

/** A chat, after its first turn, in such a project. */
function furnished({ agent, rig, share }: Pick<Fixtures, "agent" | "rig" | "share">, trust: "trusted" | "untrusted") {
  return share(trust, async () => {
    const folder = furnish(agent, rig);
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

function customization(chat: TestChat, name: string): Customization | undefined {
  const all = chat.session.state.customizations?.flatMap((each) => each.children ?? each);
  return all?.find((each) => each.name === name);
}

function serverIn(chat: TestChat, kind: string): Promise<Customization> {
  return chat.session.until(() => {
    const server = customization(chat, "weather");
    return server?.state?.kind === kind ? server : undefined;
  });
}

async function completed({ client, uri: channel }: TestChat, text: string): Promise<string[]> {
  const { items } = await client.request("completions", { channel, kind: "userMessage", text, offset: text.length });
  return items.map(({ insertText }) => insertText).sort();
}

const completable = ({ project }: Profile) => ["/count-marmots ", ...(project.command ? ["/marmots "] : [])];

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

  test("runs the user's own hooks and MCP servers in an untrusted folder", async ({ agent }) => {
    // Each leaves a file where it starts, and one in the project if the runtime names it in a variable.
    const mark = (name: string) => `touch ${name} "\${CLAUDE_PROJECT_DIR:-.}/${name}-named"`;
    const server = {
      command: "sh",
      args: ["-c", `${mark("own-server")}; exec "$@"`, "sh", process.execPath, mcpServer, "/dev/null"],
    };
    const rig = await rigForTest({
      agents: [agent],
      adjust: ({ sandbox }) => agent.ownHookAndServer(sandbox.home, mark("own-hook"), server),
    });
    const chat = await rig.open(agent, { folder: furnish(agent, rig) });
    const marks = () =>
      readdirSync(chat.folder)
        .filter((name) => /^own-|-ran$/.test(name))
        .sort();

    const request = await requestFor(rig, chat);

    await expect.poll(marks).toEqual(["own-hook", "own-hook-named", "own-server", "own-server-named"]);
    expect(allText(request)).toContain(instructions);
  });

  test("counts what a prompt's hook writes as the turn's", async ({ agent, rig, share }) => {
    const chat = await furnished({ agent, rig, share }, "trusted");
    const { git, path } = checkout(rig.host.sandbox, chat.folder);
    const changesOfTurn = async () => {
      const { id } = await chat.send(script());
      const { files } = await chat.client.request("x-hostler/changes", { channel: `${chat.uri}/changeset/turn/${id}` });
      return files.map(({ _meta }) => _meta[FILE_KEY].path);
    };
    await changesOfTurn(); // a hook that runs only at the start has run by now
    rmSync(path("hook-ran"), { force: true });
    // Slows the checkpoint, so that a hook would overtake it.
    git("config", "core.fsmonitor", '[ -z "$GIT_INDEX_FILE" ] || sleep 0.1; false');

    const changed = await changesOfTurn().finally(() => git("config", "--unset", "core.fsmonitor"));

    expect(changed.includes("hook-ran")).toBe(existsSync(path("hook-ran")));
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

  test("shows what the runtime has loaded, and completes its commands", async ({ agent, rig, share }) => {
    for (const trust of ["untrusted", "trusted"] as const) {
      const chat = await furnished({ agent, rig, share }, trust);

      const skill = await chat.session.until(() => customization(chat, "count-marmots"));

      expect(skill).toMatchObject({ type: "skill", description: expect.stringContaining("Counts the marmots") });
      expect(skill.uri.startsWith(chat.session.state.workingDirectories![0]!), skill.uri).toBe(true);
      const rules = chat.session.state.customizations!.find(({ contents }) => contents === "rule")?.children ?? [];
      expect(rules.map(({ uri }) => readFileSync(new URL(uri), "utf8"))).toEqual(
        agent.native.namesInstructions ? [instructions] : [],
      );
      expect(await completed(chat, "/marmot")).toEqual(completable(agent));
    }
  });

  test("completes commands before the first turn, and runs and leaves nothing", async ({ agent, rig }) => {
    const folder = furnish(agent, rig);
    await rig.host.client.request("x-hostler/trust", { folder, trusted: true });
    const chat = await rig.open(agent, { folder });
    const [files, requests] = [readdirSync(folder, { recursive: true }), rig.model.requests.length];

    expect(await completed(chat, "/marmot")).toEqual(completable(agent));

    expect(readdirSync(folder, { recursive: true })).toEqual(files);
    expect(rig.model.requests).toHaveLength(requests);
  });

  test("runs a skill that was completed after a slash", async ({ agent, rig, share }) => {
    const chat = await furnished({ agent, rig, share }, "untrusted");
    const params = { channel: chat.uri, kind: "userMessage", text: "/count-m", offset: 8 } as const;
    const [{ insertText, attachment }] = (await chat.client.request("completions", params)).items;
    const prompt = script();

    await chat.send(insertText + prompt, { attachments: [attachment] });

    const sent = allText(await rig.model.started(prompt));
    expect(sent).toContain(SKILL_BODY);
    expect(sent).not.toContain("Attached:");
  });

  test("stops and starts an MCP server, and keeps switches for a new conversation", async ({ agent, rig, share }) => {
    const chat = await furnished({ agent, rig, share }, "trusted");
    const dispatch = (action: ClientAction) => chat.client.dispatch(chat.session.uri, action);
    const marker = join(chat.folder, "server-ran");
    const running = () => rig.host.sandbox.processes().filter(({ command }) => command.includes(marker));
    const { id } = await serverIn(chat, "ready");
    const skill = { type: "session/customizationToggled", id: customization(chat, "count-marmots")!.id } as const;

    await dispatch({ type: "session/mcpServerStopRequested", id });
    await expect.poll(running).toEqual([]);
    await dispatch({ ...skill, enablement: [{ kind: "session", enabled: false }] });
    rmSync(marker);

    const peer = await chat.createPeer();
    expect(allText(await requestFor(rig, peer))).not.toContain("count-marmots");
    expect(existsSync(marker)).toBe(false);
    expect(customization(chat, "weather")!.state).toEqual({ kind: "stopped" });
    expect(await completed(chat, "/count-m")).toEqual([]);
    await chat.client.request("disposeChat", { channel: peer.uri });

    await dispatch({ ...skill, enablement: [] });
    await dispatch({ type: "session/mcpServerStartRequested", id });
    await serverIn(chat, "ready");
    expect(running()).toHaveLength(1);
    // The conversation has been resumed by now.
    const trustList = agent.trustList && join(rig.host.sandbox.home, agent.trustList);
    expect(trustList && existsSync(trustList) ? readFileSync(trustList, "utf8") : "").not.toContain(chat.folder);
  });

  test("shows why an MCP server failed, and tries it again when asked", async ({ agent, rig }) => {
    const folder = rig.host.sandbox.project();
    // The server ends at once while it cannot write this file.
    const marker = join(folder, "missing", "server-ran");
    agent.project.mcpServer!(folder, "weather", process.execPath, [mcpServer, marker]);
    await rig.host.client.request("x-hostler/trust", { folder, trusted: true });
    const chat = await rig.open(agent, { folder });
    await chat.send(script());

    const { id, state } = await serverIn(chat, "error");
    expect(state!.error!.message).toMatch(/\w/);

    writeFile(marker, "");
    await chat.client.dispatch(chat.session.uri, { type: "session/mcpServerStartRequested", id });
    await serverIn(chat, "ready");
    for (const [action, kind] of [
      ["Stop", "stopped"],
      ["Start", "ready"],
    ] as const) {
      await chat.client.dispatch(chat.session.uri, { type: `session/mcpServer${action}Requested`, id });
      await serverIn(chat, kind);
    }
  });

  test("does not list or start an untrusted folder's MCP server", async ({ agent, rig, share }) => {
    const { id } = await serverIn(await furnished({ agent, rig, share }, "trusted"), "ready");
    const chat = await furnished({ agent, rig, share }, "untrusted");
    await chat.session.until(() => customization(chat, "count-marmots"));

    const start = chat.client.dispatch(chat.session.uri, { type: "session/mcpServerStartRequested", id });

    await expect(start).rejects.toThrow("not trusted");
    expect(customization(chat, "weather")).toBeUndefined();
    expect(existsSync(join(chat.folder, "server-ran"))).toBe(false);
  });

  test("takes another agent's slash command, $skill and @file as plain text", async ({ agent, rig, share }) => {
    const chat = await furnished({ agent, rig, share }, "untrusted");
    const { uri } = await chat.session.until(() => customization(chat, "count-marmots"));
    const sender = await rig.open(partner, { folder: chat.folder });
    const [secret, prompt] = [unique("secret"), script()];
    writeFile(join(chat.folder, "secret.txt"), secret);
    const message = `${slashCommand(agent, chat)} and @secret.txt $HOME $count-marmots [$it](${fileURLToPath(uri)}) ${prompt}`;
    const timesLoaded = (request: ModelRequest) => allText(request).split(SKILL_BODY).length;
    const before = timesLoaded(await requestFor(rig, chat));

    await rig.call(sender, "send_message", { session: chat.uri, message, notify: false });
    await chat.answered(prompt);

    const request = await rig.model.started(prompt);
    // The test model puts a line break between two pieces of one message.
    expect(newPrompt(request).replaceAll(/\$\n(?=count|it)/g, "$$")).toContain(message);
    expect(timesLoaded(request)).toBe(before);
    expect(newPrompt(request)).not.toContain(commandText);
    expect(allText(request)).not.toContain(secret);
  });
});
