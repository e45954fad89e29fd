import { isOver, TaskWatch } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { latestSession } from "../latest-session.ts";
import { paint, printJson, shorten } from "../output.ts";
import { drawTree, type Line } from "../task-tree.ts";

const { stdout } = process;
const withoutWrapping = (text: string) => `\x1b[?7l${text}\x1b[?7h`;

export function main(options: HostOptions & { once?: boolean; json?: boolean }, target?: string): Promise<void> {
  return withHost(options, async (client) => {
    let task = await client.request("x-hostler/task", { target: target ?? (await latestSession(client)) });
    if (options.json) return printJson(task);

    if (stdout.isTTY && !options.once && process.env.TERM !== "dumb") {
      const watch = new TaskWatch(client, task.id);
      while (!isOver(task)) {
        const lines = fitToScreen(drawTree(task));
        // A wrapped line, as wide characters can cause, would spoil the count of lines to erase.
        stdout.write(withoutWrapping(render(lines)));
        task = await watch.next();
        stdout.moveCursor(0, -lines.length);
        stdout.clearScreenDown();
      }
      watch.close();
    }
    stdout.write(render(drawTree(task)));
  });
}

/** The cursor cannot return to lines that have scrolled away, so the middle of a tall tree is left out. */
function fitToScreen(lines: Line[]): Line[] {
  const room = Math.max(4, (stdout.rows || Infinity) - 1);
  const gap: Line = { text: `… ${lines.length - room + 1} more`, style: "dim" };
  const kept = lines.length > room ? [...lines.slice(0, room - 3), gap, ...lines.slice(-2)] : lines;
  return kept.map((line) => ({ ...line, text: shorten(line.text, stdout.columns || Infinity) }));
}

const render = (lines: Line[]): string =>
  lines.map(({ text, style }) => `${style ? paint(stdout, style, text) : text}\n`).join("");
