import { test } from "vitest";
import { hostForTest } from "../support/host/index.ts";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";

test("opens", async () => {
  const host = await hostForTest();
  const chat = await host.openChat();
  await chat.send("hello");
  const page = await openPage(host, sessionPath(chat));
  await page.getByRole("heading", { name: "hello" }).waitFor();
  await expectAccessible(page);
  await screenshots(page, "session");
});
