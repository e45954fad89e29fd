import { expect, test } from "vitest";
import { McpCaller } from "../support/host/mcp.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { openPage, sessionPath } from "../support/web/index.ts";

test("an outside caller's confirmation is in the list of needs, and its session shows its calls", async () => {
  const host = await scriptedHost({ built: true });
  const caller = await McpCaller.http({ cwd: host.folder, env: host.sandbox.env });
  const page = await openPage(host, "/needs");
  const creating = caller.call("create_session", { provider: "alpha", prompt: "Review the diff" });

  const card = page.getByRole("article", { name: "Approval: test-editor" });
  await card.getByRole("button", { name: /^Allow(\s+\w)?$/ }).click();

  expect((await creating).text).toMatch(/^Created/);
  const session = await openPage(host, sessionPath(await host.chat(await caller.session())));
  await session.getByRole("log", { name: "Transcript" }).getByText("Create a session").first().waitFor();
});
