import { execFileSync } from "node:child_process";
import { basename, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

const MODELS = [
  { id: "big", name: "Big", transport: "vendor", efforts: ["low", "high"] },
  { id: "small", name: "Small", transport: "vendor" },
  { id: "big", name: "Big", transport: "gateway", efforts: ["low", "high"] },
];
const routed = {
  ...scriptedAgent((turn) => turn.end("Routed.")),
  displayName: "Routed",
  probe: async () => ({ models: MODELS }),
};

const openChatOf = (host, page) => host.chat(new URL(page.url()).pathname.split("/")[2]);

test("a session starts in the chosen folder, model, level and worktree, and the choices are remembered", async () => {
  const host = await scriptedHost({ built: true, agents: { routed } });
  const project = host.sandbox.project();
  execFileSync("git", ["branch", "release"], { cwd: project });
  const page = await openPage(host, "/new");
  const prompt = page.getByRole("textbox", { name: "Prompt" });
  await prompt.fill("Speed up the build");
  await page.reload();
  expect(await prompt.inputValue()).toBe("Speed up the build");
  await page.getByText("This folder is not in a git repository.").waitFor();

  await page.getByRole("button", { name: "Folder:" }).click();
  await page.getByRole("combobox", { name: "Folder" }).fill(`${dirname(project)}/proj`);
  await page
    .locator("[role=listbox][aria-busy=false]")
    .getByRole("option", { name: basename(project) })
    .waitFor();
  await page.keyboard.press("Tab");
  await page.getByRole("option", { name: "This folder" }).waitFor();
  await expectAccessible(page);
  await screenshots(page, "folder-picker");
  await page.getByRole("option", { name: "This folder" }).click();

  await page.getByRole("combobox", { name: "Agent" }).selectOption("routed");
  const model = page.getByRole("combobox", { name: "Model" });
  const groups = () =>
    model.locator("optgroup").evaluateAll((all) => all.map((each) => [each.label, each.children.length]));
  await expect.poll(groups).toEqual([
    ["vendor", 2],
    ["gateway", 1],
  ]);
  await model.selectOption("@provider=gateway:big");
  await page.getByRole("combobox", { name: "Reasoning effort" }).selectOption("high");
  await page.getByRole("radio", { name: "Edit files" }).check();
  await page.getByRole("checkbox", { name: "worktree" }).check();
  await page.getByRole("combobox", { name: "Base branch" }).selectOption("release");
  await expectAccessible(page);
  await screenshots(page, "new-session");
  await page.getByRole("button", { name: "Start session" }).click();

  await page.getByText("Routed.", { exact: true }).waitFor();
  const chat = await openChatOf(host, page);
  await chat.idle();
  expect(chat.state.turns.map(({ message }) => message)).toMatchObject([
    { text: "Speed up the build", model: { id: "@provider=gateway:big", config: { thinkingLevel: "high" } } },
  ]);
  expect(chat.session.state).toMatchObject({
    project: { uri: pathToFileURL(project).href },
    config: { values: { permissionLevel: "edits", isolation: "worktree", branch: "release" } },
  });
  expect(chat.folder).not.toBe(project);

  await page.getByRole("link", { name: "New session", exact: true }).click();
  await page.getByRole("button", { name: `Folder: ${basename(project)}` }).waitFor();
  expect([await prompt.inputValue(), await model.inputValue()]).toEqual(["", "@provider=gateway:big"]);
});

test("the agent starts while the prompt is written, and ends if the choices change or the page is left", async () => {
  /** Each conversation's level, or false once it is closed. */
  const opened: (string | false)[] = [];
  const warm = {
    ...scriptedAgent(() => {}, { warmUp: true }),
    async open(context) {
      const number = opened.push(context.settings.level);
      const conversation = await scriptedAgent((turn) => turn.end(`Answered by number ${number}.`)).open(context);
      return { ...conversation, close: async () => void (opened[number - 1] = false) };
    },
  };
  const host = await scriptedHost({ built: true, agents: { warm }, settings: { defaultAgent: "warm" } });
  const page = await openPage(host, `/new?folder=${encodeURIComponent(host.folder)}`);
  await page.getByRole("radio", { name: "Edit files" }).check();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Begin early");
  await expect.poll(() => opened).toEqual(["edits"]);
  expect((await host.client.request("listSessions")).items).toEqual([]);

  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await expect.poll(() => opened).toEqual([false]);
  await page.goBack();
  await expect.poll(() => opened).toEqual([false, "ask"]);
  await page.getByRole("radio", { name: "Read only" }).check();
  await expect.poll(() => opened).toEqual([false, false, "read-only"]);
  await page.getByRole("button", { name: "Start session" }).click();

  await page.getByText("Answered by number 3.", { exact: true }).waitFor();
  const chat = await openChatOf(host, page);
  expect(chat.state.draft).toBeUndefined();
  expect(opened).toEqual([false, false, "read-only"]);
  expect((await host.client.request("listSessions")).items).toHaveLength(1);
});

test("one prompt goes to several agents, each in a worktree of its own, and leads to their comparison", async () => {
  const host = await scriptedHost({ built: true, settings: { defaultAgent: "alpha" } });
  const project = host.sandbox.project();
  const page = await openPage(host, `/new?folder=${encodeURIComponent(host.folder)}`);
  await page.getByRole("textbox", { name: "Prompt" }).fill("Write a parser");
  await page.getByRole("button", { name: "Compare with another agent" }).click();
  await page.getByRole("alert").getByText("choose a folder in a git repository").waitFor();
  expect(await page.getByRole("button", { name: "Start 2 sessions" }).isDisabled()).toBe(true);

  await page.goto(`/new?folder=${encodeURIComponent(pathToFileURL(project).href)}`);
  await page.getByRole("button", { name: "Compare with another agent" }).click();
  await page.getByRole("group", { name: "Agent 2" }).getByRole("combobox", { name: "Agent" }).selectOption("beta");
  await screenshots(page, "new-several");
  await page.getByRole("button", { name: "Start 2 sessions" }).click();

  const turns = [await host.turn("Write a parser"), await host.turn("Write a parser")];
  expect(new Set([project, ...turns.map(({ context }) => context.cwd)]).size).toBe(3);
  turns.forEach((turn, index) => turn.end(`Parser number ${index}`));
  await page.getByRole("heading", { name: "Compare", level: 1 }).waitFor();
  await page.getByText("Parser number 0").waitFor();
  await page.getByText("Parser number 1").waitFor();
  const { items } = await host.client.request("listSessions");
  expect(items.map(({ provider }) => provider).toSorted()).toEqual(["alpha", "beta"]);

  const comparison = page.url();
  await page.getByRole("main").getByRole("link", { name: "Open" }).first().press("Enter");
  await page.getByRole("link", { name: "Compare" }).click();
  await page.waitForURL(comparison);
});

test("an agent that cannot run says why, and a refused start keeps the prompt", async () => {
  const host = await scriptedHost({ built: true });
  const page = await openPage(host, `/new?folder=${encodeURIComponent(host.folder)}`);
  await page.getByRole("combobox", { name: "Agent" }).selectOption("codex");
  await page.getByText("hostler agents add codex").waitFor();

  await page.getByRole("combobox", { name: "Agent" }).selectOption("alpha");
  execFileSync("rmdir", [host.folder]);
  await page.getByRole("textbox", { name: "Prompt" }).fill("Do not lose me");
  await page.getByRole("button", { name: "Start session" }).click();

  await page.getByRole("alert").getByText(host.folder).waitFor();
  expect(await page.getByRole("textbox", { name: "Prompt" }).inputValue()).toBe("Do not lose me");
});
