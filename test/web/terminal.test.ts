import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectAccessible, expectFocused, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { stage } from "../support/web/stage.ts";

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const shown = (page: Page, text: string | RegExp) => page.locator(".xterm-rows").getByText(text).first();
const screenOf = (page: Page) => page.locator(".xterm-rows").innerText();

async function run(page: Page, command: string) {
  await page.getByRole("textbox", { name: "Terminal input" }).focus();
  await page.keyboard.insertText(command);
  await page.keyboard.press("Enter");
}

async function openTerminal(page: Page) {
  await button(page, "New terminal").click();
  await shown(page, /[$#%]/).waitFor();
}

test("terminals run in the session's folder, follow the window and the theme, and outlive a reload", async () => {
  const host = await stage();
  const chat = await host.openChat();
  const page = await openPage(host, sessionPath(chat, "terminal"));
  await page.getByRole("heading", { name: "No terminal is open" }).waitFor();
  await screenshots(page, "terminal-empty");
  await openTerminal(page);

  await run(page, String.raw`pwd; printf '\033[32m%s \033[38;2;20;60;200m%s\033[0m\n' "green$((1+1))" "exact$((1+2))"`);
  await shown(page, chat.folder).waitFor();
  // The page's policy forbids the way in which xterm sets both kinds of colour.
  const colourOf = (text: string) => shown(page, text).evaluate((span) => getComputedStyle(span).color);
  await expect.poll(() => colourOf("exact3")).toBe("rgb(20, 60, 200)");
  await expect.poll(() => colourOf("green2")).toBe("rgb(23, 114, 59)");
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => colourOf("green2")).toBe("rgb(88, 201, 133)");

  const uri = `ahp-terminal:/${new URL(page.url()).searchParams.get("terminal")}`;
  const terminal = await host.client.subscribe("terminal", uri);
  const wide = terminal.state.cols;
  await page.setViewportSize({ width: 900, height: 600 });
  await terminal.until(({ cols }) => cols < wide);
  await run(page, "stty size");
  await expect
    .poll(() => screenOf(page))
    .toSatisfy((text) => text.includes(`${terminal.state.rows} ${terminal.state.cols}`));

  await openTerminal(page);
  await button(page, /^\S+ 2$/).waitFor();
  await shown(page, "green2").waitFor({ state: "detached" });
  await shown(page, /[$#%]/).waitFor();
  await run(page, "exit 3");
  await page.getByText("The shell has exited with code 3.").waitFor();
  await screenshots(page, "terminal-exited");
  await page.reload();
  await button(page, /^Close \S+ 2$/).click();
  await shown(page, "green2").waitFor();
  await screenshots(page, "terminal");

  await page.keyboard.press("Control+.");
  await expectFocused(button(page, /^\S+ 1$/));
});

test("a phone has the keys that its keyboard lacks, and a lost link loses no output", async () => {
  const host = await stage();
  const chat = await host.openChat();
  const page = await openPage(host, "/", { phone: true });
  await page.getByRole("heading", { level: 1 }).waitFor();
  let link: { close(): Promise<void> };
  let isDown = false;
  await page.routeWebSocket(/./, (socket) => (isDown ? socket.close() : void (link = socket).connectToServer()));
  await page.goto(sessionPath(chat, "terminal"));
  await openTerminal(page);

  // One process both prints and waits, so the signal cannot fall between two.
  await run(page, "sh -c 'echo began$((1+1)); exec cat'");
  await shown(page, "began2").waitFor();
  await button(page, "Control C").tap();
  await expect.poll(() => screenOf(page)).toMatch(/\^C.*[$#%]/s);

  isDown = true;
  await link.close();
  const uri = `ahp-terminal:/${new URL(page.url()).searchParams.get("terminal")}`;
  const terminal = await host.client.subscribe("terminal", uri);
  await host.client.dispatch(uri, { type: "terminal/input", data: "echo meanwhile$((2+2))\n" });
  await terminal.until(({ content }) => content[0].value.includes("meanwhile4"));
  isDown = false;

  await shown(page, "meanwhile4").waitFor();
  await run(page, "echo after$((2+3))");
  await shown(page, "after5").waitFor();
  expect((await screenOf(page)).match(/began2|meanwhile4/g)).toEqual(["began2", "meanwhile4"]);

  // So much that the page takes a new subscription on the way.
  await run(page, "head -c 5000000 /dev/zero; echo flooded$((3+3))");
  await shown(page, "flooded6").waitFor();
});
