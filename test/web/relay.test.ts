// The web UI of one host drives a session of another.
import { expect, test } from "vitest";
import { PAIR, scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import { checkout } from "../support/host/repository.ts";
import { openPage, sessionPath } from "../support/web/index.ts";
import { chatParts } from "../support/web/stage.ts";

test("it messages, streams, approves, waits out a cut, shows the changes and merges them here", async () => {
  const { a, b } = await scriptedFleet({ ...PAIR, built: true });
  const chat = await a.openOn(b, { isolation: "worktree" });
  await chat.start("Hello");
  (await b.turn("Hello")).end("Ready");
  const page = await openPage(a, sessionPath(chat));
  const { log, send, button, waiting } = chatParts(page);
  await log.getByText("Ready").waitFor();

  await send("Write it");
  const turn = await b.turn("Write it");
  turn.say("Writing");
  await log.getByText("Writing").waitFor();
  const decision = turn.requestCommand("make");
  await button("Allow").click();
  expect(await decision).toEqual({ allowed: true });

  a.link.cut();
  await page.getByText("b is unreachable").first().waitFor();
  await send("And check it");
  await waiting.getByText("And check it").waitFor();
  checkout(b.sandbox, turn.context.cwd).write("made.txt", "from b\n");
  turn.end();
  a.link.mend();
  (await b.turn("And check it")).end("Checked");
  await log.getByText("Checked").waitFor();
  await chat.answered("And check it");

  await page.goto(sessionPath(chat, "changes"));
  await page.getByText("from b").waitFor();
  await page.getByRole("button", { name: "Merge", exact: true }).click();
  await page.getByRole("dialog", { name: "Merge into base" }).getByRole("button", { name: "Merge" }).click();
  await page.getByText(/^Merged made\.txt/).waitFor();
  expect(a.repo.read("made.txt")).toBe("from b\n");
});
