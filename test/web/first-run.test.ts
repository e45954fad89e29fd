import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostForTest } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { registryForTest } from "../support/npm-registry.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

test("the first run shows each agent's state, and one click runs the demo delegation", async () => {
  const host = await hostForTest();
  const page = await openPage(host);
  const agent = (name: string) => page.getByRole("listitem", { name });
  await agent("Demo").getByText("Ready").waitFor();
  for (const name of ["Claude", "Codex", "Copilot", "OpenCode"]) await agent(name).getByText("Not installed").waitFor();
  await expectAccessible(page);
  await screenshots(page, "welcome");

  await page.getByRole("button", { name: "Run the demo" }).click();

  await page.getByRole("blockquote").getByText("Message received.").waitFor();
  await page.getByRole("navigation", { name: "Open sessions" }).getByRole("link", { name: "Say hello" }).waitFor();
  expect(await host.sessions()).toHaveLength(2);
  await screenshots(page, "demo");
});

test("a button installs an agent with progress, and says why when that fails", async () => {
  let openRegistry: (isOpen: true) => void;
  const opened = new Promise((resolve) => (openRegistry = resolve));
  const host = await hostForTest({ env: await registryForTest({ onRequest: () => opened }) });
  const page = await openPage(host, "/agents");
  const agent = (name: string) => page.getByRole("listitem", { name });

  for (const name of ["Codex", "OpenCode"]) {
    await agent(name).getByRole("button", { name: "Install" }).press("Enter");
    await agent(name)
      .getByText(/^Installing .*@|^\d+ of about/)
      .waitFor();
  }

  openRegistry(true);
  await agent("Codex").getByText("npm says: 404").waitFor();
  await agent("OpenCode").getByRole("button", { name: "Install" }).waitFor({ state: "detached" });
  await screenshots(page, "agents");
  expect(readFileSync(join(host.env.HOSTLER_RUNTIMES, "node_modules/opencode-ai/package.json"), "utf8")).toContain(
    "version",
  );
  const { agents, installable } = await host.client.request("x-hostler/agents");
  expect(agents.map(({ provider }) => provider)).toContain("opencode");
  expect(installable.map(({ provider }) => provider)).toEqual(["claude", "codex", "copilotcli"]);
});

test("a signed-out agent shows its cure, and is ready at the next check after signing in", async () => {
  let signedOut: string | undefined = "Run `locked login`.";
  const probe = async () => ({ models: [{ id: "m", name: "M" }], signedOut });
  const locked = { ...scriptedAgent(() => {}), displayName: "Locked", probe };
  const page = await openPage(await scriptedHost({ built: true, agents: { locked } }), "/agents");
  const row = page.getByRole("listitem", { name: "Locked" });
  await row.getByText("Signed out").waitFor();
  expect(await row.getByRole("code").innerText()).toBe("locked login");

  signedOut = undefined;
  await page.getByRole("button", { name: "Check again" }).click();

  await row.getByText("Ready").waitFor();
});
