// A host with an agent whose turns a test plays by hand, and the parts of the page that shows its chat.
import { randomUUID } from "node:crypto";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import type { Agent, Prompt, ToolUse, TurnSettings } from "../../../src/app/index.ts";
import { scriptedHost } from "../host/scripted-host.ts";
import { scriptedAgent, type ScriptedTurn } from "../scripted-agent.ts";

type StagedTurn = ScriptedTurn & { prompt: Prompt; settings: TurnSettings };

const MODELS = [
  { id: "quick", name: "Quick" },
  { id: "deep", name: "Deep", efforts: ["low", "high"] },
];

/** Its `alpha` has two models and a slash command, and its turns show all that they were sent. */
export async function stage(play?: (turn: StagedTurn) => unknown) {
  const alpha = stagedAgent((turn) => (host.turns.push(turn), play?.(turn)));
  const host = await scriptedHost({ built: true, agents: { alpha } });
  return host;
}

function stagedAgent(play: (turn: StagedTurn) => unknown): Agent {
  let sent: { prompt: Prompt; settings: TurnSettings };
  const agent = scriptedAgent((turn) => play(Object.assign(turn, sent)), { steers: true, cost: true });
  return {
    ...agent,
    probe: async () => ({ models: MODELS }),
    async open(context) {
      const conversation = await agent.open(context);
      return {
        ...conversation,
        send: (prompt, settings) => ((sent = { prompt, settings }), conversation.send(prompt, settings)),
        listLoaded: async () => [{ kind: "command", name: "review", description: "Review the changes" }],
      };
    },
  };
}

/** A whole call of one of the agent's own tools. */
export function useTool({ context }: ScriptedTurn, use: Partial<ToolUse>, output: string, ok = true): void {
  const id = randomUUID();
  context.emit({
    type: "toolStarted",
    use: { id, name: "tool", title: "Tool", input: {}, effect: { kind: "read" }, ...use },
  });
  context.emit({ type: "toolEnded", id, ok, output });
}

/** How far below the top of the transcript a text is, once the list has stopped moving. Absent if it is out of view. */
export function placeInView(log: Locator, text: string): Promise<number | undefined> {
  return log.evaluate(async (element, text) => {
    for (let stillFrames = 0, last = ""; stillFrames < 3;) {
      await new Promise(requestAnimationFrame);
      const now = `${element.scrollTop} ${element.scrollHeight}`;
      [stillFrames, last] = [now === last ? stillFrames + 1 : 0, now];
    }
    const found = [...element.querySelectorAll("p")].find(({ textContent }) => textContent === text);
    const top = found?.getBoundingClientRect().top - element.getBoundingClientRect().top;
    return top >= 0 && top < element.clientHeight ? top : undefined;
  }, text);
}

export const expectInView = (log: Locator, text: string) => expect.poll(() => placeInView(log, text)).toBeDefined();

/** Goes by less than a screen at a time, as a reader would. */
export function scrollUpTo(log: Locator, text: string) {
  const step = () => log.evaluate((element) => void element.scrollBy(0, -0.8 * element.clientHeight));
  return expect.poll(async () => (await placeInView(log, text)) ?? step()).toBeDefined();
}

export function chatParts(page: Page) {
  const field = page.getByRole("textbox", { name: "Message", exact: true });
  return {
    field,
    log: page.getByRole("log", { name: "Transcript" }),
    waiting: page.getByRole("list", { name: "Waiting messages" }).getByRole("listitem"),
    button: (name: string | RegExp) =>
      page.getByRole("region", { name: "Chat" }).getByRole("button", { name, exact: true }),
    send: async (text: string, key = "Enter") => {
      await field.fill(text);
      await field.press(key);
    },
  };
}
