// A host that has been in use, at the usual size or a multiple of it.
import { AUTOMATIONS_CHANNEL, automationUri, type OpenSession, prompt } from "../../../src/client/index.ts";
import { openSession } from "../../load/clients.ts";
import { AGENT, promptFor } from "../../load/host-process.ts";
import { type Site, withHostIn, withSandbox } from "../hosts.ts";
import { editFiles, sourceFiles } from "../inputs.ts";
import type { Prose } from "../prose.ts";
import { writeStore } from "../store.ts";

const USUAL = {
  sessions: 50,
  turns: 50,
  files: 200,
  editedFiles: 20,
  schedules: 8,
  comments: 10,
  clientTools: 10,
  promptWords: 100,
  terminalLines: 10_000,
};

export interface World extends Site {
  prose: Prose;
  size: typeof USUAL;
  /** A repository with uncommitted edits. */
  project: string;
  /** A session in the project. */
  editor: OpenSession;
  /** It has `size.turns` turns. */
  subject: OpenSession;
}

/** Goes through the features of one interface, and hands the time of each to `note`. */
export type Tour = (world: World, note: (feature: string, ms: number) => void) => Promise<void>;

export const withWorld = <Result>(prose: Prose, times: number, use: (world: World) => Promise<Result>) =>
  withSandbox(async (sandbox) => {
    const size = Object.fromEntries(Object.entries(USUAL).map(([name, usual]) => [name, usual * times]));
    (await writeStore(sandbox.folder(), prose, size.sessions!))(sandbox);
    const project = sandbox.project(sourceFiles(prose, size.files!));
    return withHostIn(sandbox, async (site) => {
      const { client } = site;
      const subject = await openSession(client, sandbox.home);
      for (let turn = 0; turn < size.turns!; turn++) {
        await prompt(
          client,
          subject.chat,
          promptFor({ items: 2, text: prose.words(100), deltaBytes: 1000 }, prose.words(10)),
        );
      }
      const world = { ...site, prose, size, project, subject } as World;
      for (let made = 0; made < size.schedules!; made++) await addSchedule(world);
      editFiles(project, prose, size.editedFiles!);
      return use({ ...world, editor: await openSession(client, project) });
    });
  });

export async function addSchedule({ client, prose }: World): Promise<string> {
  const resource = automationUri(crypto.randomUUID());
  const definition = {
    title: prose.uuid(),
    message: { text: prose.words(10), origin: { kind: "automation" } },
    session: { provider: AGENT },
    enabled: true,
    triggers: [{ id: "yearly", kind: "schedule", schedule: { expression: "0 0 29 2 *", timeZone: "UTC" } }],
  } as const;
  await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/createRequested", resource, definition });
  return resource;
}

/** Times `work`, and passes its result on. */
export const timing =
  (note: Parameters<Tour>[1]) =>
  async <Result>(feature: string, work: () => Promise<Result>): Promise<Result> => {
    const startMs = performance.now();
    const result = await work();
    note(feature, performance.now() - startMs);
    return result;
  };
