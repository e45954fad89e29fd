// What VS Code needs in order to go from a session to its child, and back.
import { expect, test } from "vitest";
import { puppetHost } from "../support/host/puppet.ts";
import { Wire } from "../support/host/wire.ts";

async function delegation(...connectionKinds: string[]) {
  const rig = await puppetHost();
  const address = new URL(rig.host.url).host;
  for (const kind of connectionKinds) {
    const editor = await Wire.open(rig.host);
    const _meta = { "vscode.clientConnectionKind": kind };
    await editor.result("initialize", { protocolVersions: ["1.0.0"], clientId: editor.clientId, _meta });
  }
  await rig.restart();
  const wire = await rig.connect();
  const parent = await rig.open(wire, { config: { permissionLevel: "full" } });
  const turn = await rig.begin(wire, parent.chat);
  const { text } = await turn.callTool({ name: "create_session", input: { prompt: "Write the tests" } });
  const link = /agent-host-session:\S+/.exec(text)![0];
  const { chat } = await wire.result("x-hostler/resolveTarget", { target: link });
  await rig.nextTurn();
  return { address, parent, turn, query: new URL(link).search, child: await wire.state(chat) };
}

test("links name the connection of a VS Code that is attached by its settings", async () => {
  const { address, query } = await delegation("direct_websocket");

  expect(query).toBe(`?connectionAuthority=${address.replace(":", "__")}`);
});

test("links name none once a VS Code has the host as its own", async () => {
  expect((await delegation("direct_websocket", "remote_extension_host")).query).toBe("");
});

test("a message from an agent names the turn that sent it", async () => {
  const { parent, turn, child } = await delegation();

  expect(child.activeTurn.message._meta["vscode.chat.delegation"]).toEqual({
    sourceSession: parent.session,
    sourceChat: parent.chat,
    sourceTurnId: turn.turnId,
  });
});
