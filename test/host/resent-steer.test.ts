import { expect, test } from "vitest";
import { userMessage } from "../../src/client/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

test("a steer that is sent again while the agent is taking it counts as received, and an edit of it is refused", async () => {
  const host = await scriptedHost();
  const [chat, turn] = await host.begin("Start");
  const offered: string[] = [];
  turn.takeSteer = (text) => new Promise(() => offered.push(text));
  const steer = (text: string) =>
    chat.dispatch({ type: "chat/pendingMessageSet", kind: "steering", id: "one", message: userMessage(text) });
  await steer("Use tabs");
  await expect.poll(() => offered).toEqual(["Use tabs"]);

  await steer("Use tabs");

  await expect(steer("Use spaces")).rejects.toThrow("already been handed to the agent");
  expect(offered).toEqual(["Use tabs"]);
});
