// Reaching the host by `hostler` and `hostler mcp`: from a hosted agent's shell, and from its own CLI outside.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Meta } from "../../src/client/index.ts";
import { onEveryAgent } from "../support/conformance.ts";
import { builtCli } from "../support/host/command.ts";
import { script } from "../support/model/index.ts";
import { runOwnCli } from "../support/own-cli.ts";

const hostler = `'${process.execPath}' '${builtCli()}'`;
const mcpServer = join(import.meta.dirname, "../fixtures/mcp-server.mjs");

onEveryAgent((test) => {
  test("speaks as its own chat through the hostler command, and can approve nothing", async ({ agent, rig }) => {
    const folder = rig.host.sandbox.project();
    const fromServer = join(folder, "status.txt");
    // `hostler mcp` in the agent's own settings would start just as this does.
    // A runtime may also start it with none of the host's variables.
    const bare = `env -i ${hostler} mcp --data '${rig.host.sandbox.data}' < /dev/null`;
    const line = `(${hostler} status; ${bare}) 2> '${fromServer}'; exec '${process.execPath}' '${mcpServer}' server-ran`;
    agent.project.mcpServer!(folder, "weather", "/bin/sh", ["-c", line]);
    await rig.host.client.request("x-hostler/trust", { folder, trusted: true });
    const first = await rig.open(agent, { folder });
    await first.send(script());
    // Where chats share a process, it now has both open.
    const second = await first.createPeer();

    for (const chat of [second, first]) {
      const prompt = script(
        agent.command(`${hostler} run --agent demo --permissions read-only hi; ${hostler} approve ${chat.uri} 2>&1`),
        { say: "Done." },
      );
      await chat.send(prompt);

      expect(rig.model.resultsFor(prompt)[0].text).toMatch(/scripted demo agent.*Only a person can run/s);
      const { chats } = await rig.host.client.request("x-hostler/task", { target: chat.uri });
      expect(chats).toMatchObject([{ chat: chat.uri }, { agent: "demo", parent: chat.uri }]);
    }
    await expect
      .poll(() => existsSync(fromServer) && readFileSync(fromServer, "utf8"))
      .toMatch(/agent's shell.*host tools already/s);
  });

  test("delegates from its own CLI, outside the host, through hostler mcp", async ({ agent, rig }) => {
    const folder = rig.host.sandbox.project();
    const args = [
      builtCli(),
      "mcp",
      "--data",
      rig.host.sandbox.data,
      "--permissions",
      "read-only",
      "--allow-delegation",
    ];
    if (agent.ownCli.mcpServer) agent.ownCli.mcpServer(rig.host.sandbox.home, "hostler", process.execPath, args);
    else agent.project.mcpServer!(folder, "hostler", process.execPath, args);
    const tool = agent.project.mcpTool?.("hostler", "create_session") ?? "create_session";
    const prompt = script({ tool, input: { provider: "demo", prompt: "hi", wait: true } }, { say: "Done." });

    await runOwnCli(rig, agent, folder, prompt);

    expect(rig.model.resultsFor(prompt)[0].text).toContain("scripted demo agent");
    const sessions = await rig.host.sessions();
    const caller = sessions.find(({ provider }) => provider === "outside")!;
    expect(caller.workingDirectories).toEqual([expect.stringContaining(folder)]);
    expect(sessions.find(({ provider }) => provider === "demo")!._meta![Meta.parent].session).toBe(caller.resource);
  });
});
