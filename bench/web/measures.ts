// Each measure takes a browser profile of its own, so nothing is cached.
import type { Browser, Page, Request } from "playwright-core";
import type { SeededChat } from "./chats.ts";

interface Site {
  browser: Browser;
  url: string;
  token: string;
}

export async function withPage<Result>(
  { browser, url, token }: Site,
  use: (page: Page) => Promise<Result>,
): Promise<Result> {
  const { origin } = new URL(url.replace(/^ws/, "http"));
  const localStorage = [{ name: "hostler.token", value: JSON.stringify(token) }];
  const context = await browser.newContext({
    baseURL: origin,
    viewport: { width: 1440, height: 900 },
    storageState: { cookies: [], origins: [{ origin, localStorage }] },
  });
  try {
    return await use(await context.newPage());
  } finally {
    await context.close();
  }
}

/** The bytes on the wire of all the script that the page fetches until it is at rest, and of its worker's apart. */
export function scriptKilobytes(site: Site, path: string): Promise<{ page: number; worker: number }> {
  return withPage(site, async (page) => {
    const fetched: Request[] = [];
    page.context().on("requestfinished", (request) => fetched.push(request));
    await page.goto(path);
    await (path === "/" ? page.getByRole("heading", { level: 1 }) : page.locator("pre span").last()).waitFor();
    await page.waitForLoadState("networkidle");
    const entries = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    const bytes = { page: 0, worker: 0 };
    for (const url of new Set(fetched.map((request) => request.url()).filter((url) => url.endsWith(".js")))) {
      const isOwn = entries.includes(url) && !page.workers().some((worker) => worker.url() === url);
      const response = await fetch(url, { method: "HEAD", headers: { "accept-encoding": "gzip" } });
      bytes[isOwn ? "page" : "worker"] += Number(response.headers.get("content-length"));
    }
    return { page: Math.round(bytes.page / 1000), worker: Math.round(bytes.worker / 1000) };
  });
}

/** It comes from another chat, so that loading script, which is the same for any chat, cannot hide a difference. */
export function timeToOpen(site: Site, from: string, { path, lastWords }: SeededChat): Promise<number> {
  return withPage(site, async (page) => {
    await page.goto(from);
    await page.locator("pre span").last().waitFor();
    return page
      .locator(`a[href="${path}"]`)
      .first()
      .evaluate(async (link: HTMLElement, lastWords) => {
        const startMs = performance.now();
        link.click();
        for (let isShown = false; ;) {
          await new Promise(requestAnimationFrame);
          if (isShown) return performance.now() - startMs;
          const last = [...document.querySelectorAll("[role=log] p")].find((each) => each.textContent === lastWords);
          isShown =
            !!last?.checkVisibility({ visibilityProperty: true }) && last.getBoundingClientRect().top < innerHeight;
        }
      }, lastWords);
  });
}

/** Every task of the page's main thread, from a trace, since the browser's own observer tells only of long ones. */
export function typeIn(site: Site, path: string, keys: number) {
  return withPage(site, async (page) => {
    await page.goto(path);
    const log = page.getByRole("log");
    await log.getByRole("heading", { name: /^Step/ }).last().waitFor();
    const field = page.getByRole("textbox", { name: "Message", exact: true });
    await field.focus();
    const lengthOf = () => log.evaluate((element) => element.textContent.length);
    const typed = "".padEnd(keys, "please keep the delay between attempts ");

    const before = await lengthOf();
    await site.browser.startTracing(page, { categories: ["toplevel"] });
    await page.keyboard.type(typed, { delay: 50 });
    const { traceEvents } = JSON.parse(String(await site.browser.stopTracing()));
    if ((await field.inputValue()) !== typed) throw new Error("Keys were lost.");

    const mainThreads = traceEvents.filter(({ args }) => args?.name === "CrRendererMain");
    const tasks: { wallMs: number; cpuMs: number }[] = traceEvents
      .filter(({ name, dur }) => name === "ThreadControllerImpl::RunTask" && dur !== undefined)
      .filter(({ pid, tid }) => mainThreads.some((thread) => thread.pid === pid && thread.tid === tid))
      .map(({ dur, tdur = 0 }) => ({ wallMs: dur / 1000, cpuMs: tdur / 1000 }));
    return { tasks, streamed: (await lengthOf()) - before };
  });
}
