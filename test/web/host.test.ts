import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { hostForTest } from "../support/host/index.ts";
import { databaseIn } from "../support/host/machine.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

test("pairs a phone by its link, revokes it, and tests notifications", async () => {
  const exitWith = (code: number) => ({ command: [process.execPath, "-e", `process.exit(${code})`] });
  const settings = {
    publicUrl: "https://agents.example.com",
    notifications: { desk: exitWith(0), pager: exitWith(3) },
  };
  const host = await hostForTest({ settings });
  const page = await openPage(host, "/host");

  await page.getByRole("button", { name: "Pair a phone" }).click();
  await page.getByRole("img", { name: "A QR code" }).waitFor();
  const link = new URL(await page.getByRole("dialog").getByRole("code").innerText());
  expect(link.origin).toBe(settings.publicUrl);
  await expectAccessible(page);
  await screenshots(page, "pair");
  const phone = await openPage(host, `/${link.hash}`, { phone: true, signedIn: false, expectedErrors: /401/ });
  await phone.getByRole("heading", { name: "Welcome", level: 1 }).waitFor();
  await page.getByRole("listitem", { name: /^Chrome/ }).waitFor();
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByRole("listitem", { name: "desk" }).getByText("Delivered").waitFor();
  await page.getByRole("listitem", { name: "pager" }).getByText(/3/).waitFor();
  await expectAccessible(page);
  await screenshots(page, "host");

  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await page.getByText("No browser has signed in with a link.").waitFor();
  await phone.getByText("You are signed out").waitFor();
});

test("says when no phone can reach the host, and shows the host's problem as it arises", async () => {
  const host = await hostForTest();
  const page = await openPage(host, "/host");
  await page.getByRole("button", { name: "Pair a phone" }).click();
  await page.getByRole("dialog", { name: "A phone cannot reach this host yet" }).waitFor();
  await screenshots(page, "pair-loopback");

  const chat = await host.openChat({ folder: host.sandbox.folder() });
  rmSync(databaseIn(host.sandbox));
  await expect(chat.start("Hello")).rejects.toThrow();
  await page.keyboard.press("Escape");

  await page.getByRole("alert").getByText("hostler.db has been removed or replaced").waitFor();
  await expectAccessible(page);
  await screenshots(page, "host-problem");
});
