// A page of the web UI in Chromium, watched for anything that it must never do.
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, expect, onTestFailed, onTestFinished } from "vitest";
import type { TestChat, TestHost } from "../host/index.ts";
import { launchBrowser } from "./browser.ts";
import { LAPTOP, PHONE } from "./looks.ts";

export interface PageOptions {
  phone?: boolean;
  signedIn?: boolean;
  /** Where the host is reached, if not directly. */
  url?: string;
  /** Console errors that the test provokes. */
  expectedErrors?: RegExp;
}

/** Chromium reports these by itself while a host is down, or when it goes in mid-reply. */
const LOST_HOST =
  /^WebSocket connection to |net::ERR_(CONNECTION_|EMPTY_RESPONSE|SOCKET_NOT_CONNECTED|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED)/;

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** It lasts as long as the running test, which fails on a console error, a CSP violation or a request off the host. */
export async function openPage(
  host: Pick<TestHost, "url" | "token">,
  path = "/",
  options: PageOptions = {},
): Promise<Page> {
  const { phone = false, signedIn = true, url = host.url, expectedErrors } = options;
  const { origin, host: authority } = new URL(url.replace(/^ws/, "http"));
  const context = await (
    await (browser ??= launchBrowser())
  ).newContext({
    baseURL: origin,
    viewport: phone ? PHONE : LAPTOP,
    hasTouch: phone,
    reducedMotion: "reduce",
    locale: "en-US",
    timezoneId: zoneAtNoon(),
    storageState: {
      cookies: [],
      origins: signedIn
        ? [{ origin, localStorage: [{ name: "hostler.token", value: JSON.stringify(host.token) }] }]
        : [],
    },
  });
  context.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT_MS ?? 60_000));

  const faults: string[] = [];
  context.on("weberror", (event) => faults.push(event.error().stack ?? event.error().message));
  // A violation of the content security policy is a console error too.
  context.on("console", (message) => {
    const text = message.text();
    if (message.type() === "error" && !LOST_HOST.test(text) && !expectedErrors?.test(text)) faults.push(text);
  });
  context.on("request", (request) => {
    const target = new URL(request.url());
    if (target.host && target.host !== authority) faults.push(`A request left the host: ${target}`);
  });

  const page = await context.newPage();
  let lastSeen = "";
  onTestFailed(() => console.error(lastSeen));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail" && !page.isClosed()) lastSeen = await page.locator("body").ariaSnapshot();
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(path);
  return page;
}

/** So that no day ends while a test runs. */
function zoneAtNoon(): string {
  const hoursBehindUtc = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehindUtc < 0 ? "" : "+"}${hoursBehindUtc}`;
}

export const expectFocused = (element: Locator): Promise<void> =>
  element.and(element.page().locator(":focus")).waitFor();

export function sessionPath({ session }: TestChat, tab?: "map" | "changes" | "terminal"): string {
  return `/s/${session.uri.split("/").at(-1)}${tab ? `/${tab}` : ""}`;
}
