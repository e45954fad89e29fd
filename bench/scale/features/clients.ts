// The tours of a program and of a person at a terminal.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { AUTOMATIONS_CHANNEL, changesetUri, exportConversation, isRunActive } from "../../../src/client/index.ts";
import { listSessions, runTask } from "../../../src/client/index.ts";
import { AGENT } from "../../load/host-process.ts";
import { hostler, indexed } from "../hosts.ts";
import { writeTranscript } from "../inputs.ts";
import { addSchedule, timing, type Tour, type World } from "./world.ts";

export const throughProtocol: Tour = async (world, note) => {
  const { client, sandbox, prose, size, subject, editor, project } = world;
  const time = timing(note);
  const ask = (method, params: object = {}) => time(`\`${method}\``, () => client.request(method, params));
  const open = (what: string, kind, uri: string) =>
    time(`opening ${what}`, async () => (await client.subscribe(kind, uri)).close());

  await ask("listSessions");
  await open("a chat", "chat", subject.chat.uri);
  await ask("x-hostler/search", { query: prose.words(2) });
  await ask("x-hostler/usage", { by: ["day", "project"] });
  await ask("x-hostler/turns", { channel: subject.chat.uri });
  await ask("x-hostler/tasks", { target: subject.session.uri });
  const changeset = changesetUri(editor.session.uri, { kind: "uncommitted" });
  await ask("x-hostler/changes", { channel: changeset });
  await ask("x-hostler/patch", { channel: changeset });
  await ask("completions", { channel: editor.chat.uri, kind: "userMessage", text: "@1", offset: 2 });
  await ask("resourceRead", { uri: pathToFileURL(join(project, "src/0/0.txt")).href });
  await ask("sessionConfigCompletions", { provider: AGENT, property: "folder", query: "project" });

  const transcript = writeTranscript(sandbox, prose, size.turns);
  await ask("x-hostler/importable");
  const { session: imported } = await ask("x-hostler/import", transcript);
  await time("indexing that import", () => indexed(client));
  await ask("disposeSession", { channel: imported });

  await open("the schedules", "automation", AUTOMATIONS_CHANNEL);
  const automation = await time("adding a schedule", () => addSchedule(world));
  await time("running it", async () => {
    const { resource } = await client.request("runAutomation", {
      channel: AUTOMATIONS_CHANNEL,
      automation,
      requestId: prose.uuid(),
    });
    const run = await client.subscribe("automationRun", resource);
    await run.until((state) => !isRunActive(state));
    run.close();
  });

  const channel = `ahp-terminal:/${prose.uuid()}`;
  await ask("createTerminal", { channel, claim: { kind: "client", clientId: client.clientId } });
  const terminal = await client.subscribe("terminal", channel);
  await time("a terminal's output", async () => {
    await client.dispatch(channel, { type: "terminal/input", data: `${printLines(world)}; exit\r` });
    await terminal.until(({ lifecycle }) => lifecycle.status === "exited");
  });
  await client.request("disposeTerminal", { channel });
};

export const printLines = ({ size }: World) => `seq ${size.terminalLines}; echo done$((1 + 1))`;

export const throughLibrary: Tour = async ({ client, prose, size, subject, sandbox }, note) => {
  const time = timing(note);
  const drain = async (items: AsyncIterable<unknown>) => {
    for await (const item of items) assert.ok(item !== undefined);
  };
  await time("`listSessions`", () => drain(listSessions(client)));
  for (const format of ["markdown", "json"] as const) {
    await time(`\`exportConversation\` as ${format}`, () =>
      drain(exportConversation(client, subject.session.uri, { format })),
    );
  }
  await time("`runTask`", () => runTask(client, prose.words(size.promptWords), { agent: AGENT, folder: sandbox.home }));
};

export const throughCli: Tour = async (world, note) => {
  const { sandbox, prose, size, subject, editor } = world;
  const command = (name: string, ...args: string[]) =>
    timing(note)(`\`${name}\``, () => hostler(sandbox, ...name.split(" "), ...args));
  await command("ls");
  await command("ls --limit 20");
  await command("run", "--agent", AGENT, prose.words(size.promptWords));
  await command("search", prose.words(2));
  await command("usage");
  await command("export", subject.session.uri);
  await command("tree", subject.session.uri);
  await command("diff", editor.session.uri, "--uncommitted");
  await command("schedule ls");
  await command("schedule add", "--cron", "0 0 29 2 *", "--agent", AGENT, prose.words(10));
  const folder = sandbox.folder();
  writeTranscript(sandbox, prose, size.turns, folder);
  await command("import", folder);
  await indexed(world.client);
  await command("backup", "--force", join(sandbox.root, "backup.db"));
};
