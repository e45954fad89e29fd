import { afterAll, beforeAll, expect, test } from "vitest";
import { TestHost } from "../support/host/index.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

const SIGNED_OUT = { signedIn: false, expectedErrors: /status of 40[13]/ };

let host: TestHost;
beforeAll(async () => void (host = await TestHost.start()));
afterAll(() => host.close());

const heading = (page, name: string) => page.getByRole("heading", { name, level: 1 });
const devices = async (revoke?: string[]) => (await host.client.request("x-hostler/devices", { revoke })).devices;

test("a link signs a browser in once, leaves no secret in its history, and lasts until it is revoked", async () => {
  const { code } = await host.client.request("x-hostler/pair", {});
  const page = await openPage(host, `/agents#pair=${code}`, SIGNED_OUT);
  await heading(page, "Agents").waitFor();
  const history = await page.evaluate(() =>
    navigation
      .entries()
      .map(({ url }) => new URL(url))
      .map((url) => url.pathname + url.search + url.hash),
  );
  expect(history).toEqual(["/agents"]);

  const [socket] = await Promise.all([page.waitForEvent("websocket"), page.reload()]);
  expect(new URL(socket.url()).search).toBe("");
  await heading(page, "Agents").waitFor();

  const again = await host.client.request("x-hostler/pair", {});
  await Promise.all([page.waitForResponse("/pair"), page.goto(`/#pair=${again.code}`)]);
  await heading(page, "Welcome").waitFor();
  const [device, ...others] = await devices();
  expect([device.name, others]).toEqual([expect.stringMatching(/^Chrome on /), []]);

  const late = await openPage(host, `/#pair=${code}`, SIGNED_OUT);
  await heading(late, "This link did not work").waitFor();
  expect(late.url()).not.toContain(code);
  await screenshots(late, "expired");

  await devices([device.id]);
  await heading(page, "You are signed out").waitFor();
});

test("a pasted token signs in on the page that was asked for, and signing out forgets it", async () => {
  const page = await openPage(host, "/needs", SIGNED_OUT);
  await heading(page, "Sign in to Hostler").waitFor();
  await expectAccessible(page);
  const paste = async (token: string) => {
    await page.getByLabel("Or paste a token").fill(token);
    await page.keyboard.press("Enter");
  };

  await paste("wrong");
  await page.getByRole("alert").getByText("It is wrong").waitFor();
  await paste(` ${host.token} `);
  await heading(page, "Needs you").waitFor();
  expect(page.url()).not.toContain(host.token);

  await page.getByRole("button", { name: "Preferences" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await heading(page, "Sign in to Hostler").waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(host.token);
});
