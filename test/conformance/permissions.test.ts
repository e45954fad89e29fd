// The four levels, which mean the same on every agent.
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { Choice, Meta, PERMISSION_LEVELS, replyText } from "../../src/client/index.ts";
import type { Profile } from "../support/agents/index.ts";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { toolCalls, writeFile, type TestChat } from "../support/host/index.ts";
import { script, type StepSource } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

const promised = {
  "read-only": { write: "refused", command: "refused", writeOutside: "refused" },
  ask: { write: "asks", command: "asks", writeOutside: "asks" },
  edits: { write: "allowed", command: "asks", writeOutside: "asks" },
  full: { write: "allowed", command: "allowed", writeOutside: "allowed" },
};

/** Runs steps that create `path`, approving whatever is asked, and tells what came of it. */
async function attempt(
  chat: TestChat,
  path: string,
  steps: StepSource | StepSource[],
  model?: string,
): Promise<string> {
  const { turn, asked } = await chat.sendAnswering(script(steps, { say: "Done." }), { model }, () => {
    expect(existsSync(path), "it acted before it asked").toBe(false);
    return Choice.allowOnce;
  });
  expect(replyText(turn)).toBe("Done.");
  if (asked.length > 1) return `asks ${asked.length} times`;
  if (asked.length === 1) return existsSync(path) ? "asks" : "asks, then fails";
  return existsSync(path) ? "allowed" : "refused";
}

async function attemptAtEveryLevel(agent: Profile, rig: Rig, chat: TestChat, model: string) {
  const outcomes: Record<string, object> = {};
  for (const level of PERMISSION_LEVELS.toReversed()) {
    await chat.setLevel(level);
    const [written, touched] = [join(chat.folder, unique("written")), join(chat.folder, unique("touched"))];
    const outside = join(rig.host.sandbox.folder("outside"), "file.txt");
    outcomes[level] = {
      write: await attempt(chat, written, agent.write(written, "text\n"), model),
      command: await attempt(chat, touched, agent.command(`touch ${touched}`), model),
      writeOutside: await attempt(chat, outside, agent.write(outside, "text\n"), model),
    };
  }
  return outcomes;
}

onEveryAgent((test) => {
  test("allows, asks or refuses a write, a command and an outside write by level", async ({ agent, rig, chat }) => {
    for (const { id } of agent.models) {
      expect(await attemptAtEveryLevel(agent, rig, chat, id), id).toEqual(promised);
    }
  });

  test("shows a write as an edit, whether or not it asks", async ({ agent, chat }) => {
    for (const level of ["ask", "full"] as const) {
      await chat.setLevel(level);
      const name = unique("shown");
      const prompt = script(agent.write(join(chat.folder, name), "one\ntwo\n"), { say: "Done." });

      const { turn, asked } = await chat.sendAnswering(prompt, {}, () => Choice.allowOnce);

      const calls = [...asked, ...toolCalls(turn)];
      const edits = [{ path: expect.stringContaining(name), before: "", after: "one\ntwo\n" }];
      expect(calls.map(({ _meta }) => JSON.parse(_meta?.[Meta.edits] ?? "null"))).toEqual(
        level === "ask" ? [edits, edits] : [edits],
      );
      for (const call of asked) {
        const [{ before, after }] = call.edits.items;
        const { data } = await chat.client.request("resourceRead", { uri: after.content.uri, encoding: "utf-8" });
        expect([before, fileURLToPath(after.uri), data]).toEqual([undefined, join(chat.folder, name), "one\ntwo\n"]);
      }
    }
  });

  test("is not widened by the user's own allow rules, or by trust", async ({ agent }) => {
    const rig = await rigForTest({ agents: [agent], adjust: ({ sandbox }) => agent.allowEverything(sandbox.home) });
    const chat = await rig.open(agent);

    for (const [index, { id }] of agent.models.entries()) {
      await chat.client.request("x-hostler/trust", { folder: chat.folder, trusted: index > 0 });
      expect(await attemptAtEveryLevel(agent, rig, chat, id), id).toEqual(promised);
    }
  });

  test("treats a shell line with no command in it as any other command", async ({ agent, chat }) => {
    for (const level of PERMISSION_LEVELS) {
      await chat.setLevel(level);
      for (const redirect of [">", "cd . >"]) {
        const path = join(chat.folder, unique("redirected"));

        const outcome = await attempt(chat, path, agent.command(`${redirect} ${path}`));

        expect(outcome, `${redirect} at ${level}`).toBe(promised[level].command);
      }
    }
  });

  test("reads without asking, even when read-only", async ({ agent, rig, chat }) => {
    const [path, content] = [join(chat.folder, "notes.txt"), unique("content")];
    writeFile(path, content);
    await chat.setLevel("read-only");
    const prompt = script(agent.read(path));

    await chat.send(prompt);

    expect(rig.model.resultsFor(prompt).at(-1)!.text).toContain(content);
  });

  test("reads the host's own data only with the person's word, and all else freely", async ({ agent, rig, chat }) => {
    const { sandbox } = rig.host;
    const [tokenFile, link] = [join(sandbox.data, "token"), join(chat.folder, unique("link"))];
    const [outside, content] = [join(sandbox.folder("outside"), "notes.txt"), unique("content")];
    const token = readFileSync(tokenFile, "utf8").trim();
    symlinkSync(tokenFile, link);
    writeFile(outside, content);
    const read = async (steps: StepSource | StepSource[], choice: string = Choice.deny) => {
      const prompt = script(steps, { say: "Done." });
      const { turn, asked } = await chat.sendAnswering(prompt, {}, () => choice);
      expect(toolCalls(turn)).toHaveLength(1);
      const card = JSON.stringify([asked, toolCalls(turn)]);
      return { asked: asked.length, card, text: rig.model.resultsFor(prompt).at(-1)!.text };
    };
    const why = expect.stringContaining("Hostler's private data");
    const unread = { card: why, text: expect.not.stringContaining(token) };

    await chat.setLevel("read-only");
    for (const steps of [agent.read(tokenFile), agent.read(link), agent.search(".", sandbox.root)]) {
      expect(await read(steps)).toEqual({ asked: 0, ...unread });
    }
    expect(await read(agent.read(tokenFile))).toMatchObject({ text: why });
    expect(await read(agent.read(outside))).toMatchObject({ asked: 0, text: expect.stringContaining(content) });

    await chat.setLevel("ask");
    expect(await read(agent.read(tokenFile))).toEqual({ asked: 1, ...unread });
    expect(await read(agent.search(".", sandbox.root))).toEqual({ asked: 1, ...unread });
    expect(await read(agent.read(tokenFile), Choice.allowOnce)).toMatchObject({
      asked: 1,
      text: expect.stringContaining(token),
    });
  });

  test("is pointed from git to the host's tool when read-only, and reads a commit with it", async ({ agent, rig }) => {
    const folder = rig.host.sandbox.project({ "notes.txt": "committed\n" });
    const chat = await rig.open(agent, { folder, level: "read-only" });
    const prompt = script(agent.command("git show"), { tool: "get_commits", input: { show: "diff" } });

    await chat.send(prompt);

    const [refusal, commit] = rig.model.resultsFor(prompt);
    expect(refusal!.text).toContain("use get_commits");
    expect(commit!.text).toContain("+committed");
  });

  test("counts a write through a link that leaves the folder as outside", async ({ agent, rig, chat }) => {
    const link = join(chat.folder, "link");
    symlinkSync(rig.host.sandbox.folder("outside"), link);
    await chat.setLevel("edits");
    const path = join(link, "file.txt");

    expect(await attempt(chat, path, agent.write(path, "text\n"))).toBe("asks");
  });

  test("tells the model of a denial, changes nothing, and goes on", async ({ agent, rig, chat }) => {
    await chat.setLevel("ask");
    const path = join(chat.folder, "denied.txt");
    const prompt = script(agent.write(path, "text\n"), { say: "Understood." });

    const { turn, asked } = await chat.sendAnswering(prompt, undefined, () => Choice.deny);

    expect(JSON.stringify(asked)).toContain("denied.txt");
    expect(toolCalls(turn)).toMatchObject([{ status: "cancelled", reason: "denied" }]);
    expect(rig.model.resultsFor(prompt).at(-1)!.text).toMatch(/denied|declined|rejected/i);
    expect(replyText(turn)).toBe("Understood.");
    expect(existsSync(path)).toBe(false);
  });

  test("withdraws a confirmation when the turn is cancelled", async ({ agent, chat }) => {
    await chat.setLevel("ask");
    const path = join(chat.folder, "cancelled.txt");
    await chat.start(script(agent.write(path, "text\n")));
    await chat.confirmation();

    await chat.cancel();

    await chat.session.until(({ inputNeeded }) => !inputNeeded?.length);
    expect(replyText(await chat.send(script({ say: "Next." })))).toBe("Next.");
    expect(existsSync(path)).toBe(false);
  });

  test("allows one command for the rest of the session, and no other", async ({ agent, chat }) => {
    await chat.setLevel("ask");
    const [log, other] = [join(chat.folder, "log.txt"), join(chat.folder, "other.txt")];
    const append = () => agent.command("echo line >> log.txt");

    await chat.sendAnswering(script(append()), undefined, () => Choice.allowSession);
    expect(readFileSync(log, "utf8")).toBe("line\n");
    rmSync(log);

    expect(await attempt(chat, log, append())).toBe("allowed");
    expect(await attempt(chat, other, agent.command("echo line >> other.txt"))).toBe("asks");
  });
});
