// The tour of the web UI: from loading a page until it shows what it is for.
import type { Page } from "playwright-core";
import { buildWeb } from "../../../scripts/build-web.ts";
import { ROOT_CHANNEL } from "../../../src/client/index.ts";
import { launchBrowser } from "../../../test/support/web/browser.ts";
import { pathOf } from "../../web/chats.ts";
import { withPage } from "../../web/measures.ts";
import { printLines } from "./clients.ts";
import { timing, type Tour } from "./world.ts";

/** It looks in every frame. A locator would wait up to half a second between looks. */
const untilShown = (page: Page, selector: string, text = /^/) =>
  page.waitForFunction(
    ([selector, text]) =>
      [...document.querySelectorAll(selector)].some((each) => text.test(each.textContent) && each.checkVisibility()),
    [selector, text] as const,
  );

export async function withBrowser(use: (tour: Tour) => Promise<void>): Promise<void> {
  await buildWeb(process.env.HOSTLER_TEST_BUILD!);
  const browser = await launchBrowser();
  const tour: Tour = (world, note) =>
    withPage({ browser, ...world.host.address }, async (page) => {
      const time = timing(note);
      const load = (what: string, path: string, shown: string, text?: RegExp) =>
        time(what, async () => {
          await page.goto(path);
          await untilShown(page, shown, text);
        });
      const [subject, editor] = [world.subject, world.editor].map(({ session }) => pathOf(session.uri));
      await load("the sessions", "/", 'main a[href^="/s/"]');
      await load("a chat", subject!, "[role=log] p");
      await load("its changes", `${editor}/changes?scope=uncommitted`, ".diff-code");
      await load(
        "a search",
        `/search?q=${world.prose.vocabulary[world.prose.below(100)]}`,
        "main [aria-label=Results] a",
      );
      await load("usage", "/usage", "main td");
      await load("the schedules", "/schedules", "main a", /^[0-9a-f]{8}-/);
      await load("what can be imported", "/import", "main [type=search]");

      await page.goto(`${subject}/terminal`);
      await page.getByRole("button", { name: "New terminal" }).first().click();
      const shown = (text: RegExp) => untilShown(page, ".xterm-rows > div", text);
      await shown(/^[$#%]\s*$/);
      await page.getByRole("textbox", { name: "Terminal input" }).focus();
      await page.keyboard.insertText(printLines(world));
      await time("a terminal's output", () => page.keyboard.press("Enter").then(() => shown(/done2/)));
      const root = await world.client.subscribe("root", ROOT_CHANNEL);
      for (const { resource } of root.state.terminals ?? []) {
        await world.client.request("disposeTerminal", { channel: resource });
      }
      root.close();
    });
  await use(tour).finally(() => browser.close());
}
