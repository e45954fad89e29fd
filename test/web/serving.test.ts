// How the host serves the web UI's files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ask } from "../support/host/http.ts";
import { TestHost } from "../support/host/index.ts";
import { launchBrowser } from "../support/web/browser.ts";

const HTML = { accept: "text/html" };

let host: TestHost;
beforeAll(async () => void (host = await TestHost.start()));
afterAll(() => host.close());

const built = (path: string) => readFileSync(join(process.env.HOSTLER_TEST_BUILD!, "web", path), "utf8");

test("any page's address gives the app, unframed and never stale, with no token", async () => {
  for (const path of ["/", "/s/1234/changes?file=a.ts", "/index.html"]) {
    const { status, headers, body } = await ask(host.url, path, HTML);
    expect({ status, body }).toEqual({ status: 200, body: built("index.html") });
    expect(headers).toMatchObject({
      "cache-control": "no-cache",
      "x-content-type-options": "nosniff",
      "referrer-policy": "no-referrer",
      "content-security-policy": expect.stringMatching(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      ),
    });
    expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*/);
  }
});

test("an asset is cached for good, and compressed for those who take that", async () => {
  const [script] = /\/assets\/[^"]+\.js/.exec(built("index.html"))!;
  const plain = await ask(host.url, script);
  const compressed = await ask(host.url, script, { "accept-encoding": "gzip" });

  expect(plain.body).toBe(built(script));
  expect(compressed.headers).toMatchObject({
    "content-encoding": "gzip",
    "content-type": expect.stringContaining("javascript"),
    "cache-control": expect.stringContaining("immutable"),
  });
});

test("a missing asset, and anything outside the folder, is not found", async () => {
  expect(await ask(host.url, "/assets/gone.js", HTML)).toMatchObject({
    status: 404,
    headers: { "cache-control": "no-store" },
  });
  for (const path of [
    "/../cli.js",
    "/%2e%2e/cli.js",
    "/..%2fcli.js",
    "/assets/..\\..\\cli.js",
    "//cli.js",
    "/%00",
    "/%",
  ]) {
    expect([400, 404], path).toContain((await ask(host.url, path)).status);
  }
});

test("the file that `hostler` opens signs a real browser in, and a second run adds no device", async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const context = await browser.newContext();

  for (let day = 0; day < 2; day++) {
    await host.run([], { env: { BROWSER: "true" } });
    const page = await context.newPage();
    await page.goto(pathToFileURL(join(host.sandbox.data, "hostler.sign-in.html")).href, { waitUntil: "commit" });
    await page.getByRole("heading", { name: "Welcome", level: 1 }).waitFor({ timeout: 60_000 });
    expect(page.url()).toBe(`${host.url.replace("ws", "http")}/`);
  }

  expect((await host.client.request("x-hostler/devices")).devices).toMatchObject([{ local: true }]);
});
