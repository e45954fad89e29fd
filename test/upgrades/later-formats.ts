// What a data folder can hold since format 2.
import { pathToFileURL } from "node:url";
import { AGENT, promptFor } from "../../bench/load/host-process.ts";
import { AUTOMATIONS_CHANNEL, automationUri, type Client, isRunActive } from "../../src/client/index.ts";
import { pairDevice } from "../support/host/http.ts";

export async function populateLater(host: { url: string; client: Client }, folder: string): Promise<void> {
  const { client } = host;
  await pairDevice(host);
  await client.request("x-hostler/admitCaller", { name: "Editor", folder, lasting: true });
  const automation = automationUri("nightly");
  const definition = {
    title: "Nightly",
    message: { text: promptFor({ deltas: 2 }, "Scheduled"), origin: { kind: "automation" } },
    session: { provider: AGENT, workingDirectories: [pathToFileURL(folder).href] },
    // It would otherwise run whenever the fixture is opened.
    enabled: false,
    triggers: [{ kind: "schedule", id: "t", schedule: { expression: "0 3 * * *", timeZone: "UTC" } }],
  };
  await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/createRequested", resource: automation, definition });
  const { resource } = await client.request("runAutomation", {
    channel: AUTOMATIONS_CHANNEL,
    automation,
    requestId: "first",
  });
  await (await client.subscribe("automationRun", resource)).until((run) => !isRunActive(run));
}

export async function readLater(client: Client, word: string) {
  const { snapshot } = await client.request("subscribe", { channel: AUTOMATIONS_CHANNEL });
  const { devices } = await client.request("x-hostler/devices", {});
  const { hits } = await client.request("x-hostler/search", { query: word });
  const { rows } = await client.request("x-hostler/usage", { by: ["tree"], timeZone: "UTC" });
  return { automations: snapshot.state, devices, hits, usage: rows.find(({ title }) => title === "Talk") };
}
