// The chats that the web UI is measured on. Their text depends only on a turn's number.
import { type Client, prompt, startTurn, userMessage } from "../../src/client/index.ts";
import { openSession } from "../load/clients.ts";
import { promptFor } from "../load/host-process.ts";

export interface SeededChat {
  path: string;
  /** The last paragraph of its last turn. */
  lastWords: string;
}

const section = (index: number) => `## Step ${index}

The call to \`retry${index}()\` **resets its delay** on every attempt, so a server that is down gets all its clients at once.

- Keep the delay between attempts
- Cap it at ${index % 9} seconds, as [the guide](http://127.0.0.1/guide) says

\`\`\`ts
export function retry${index}(delayMs: number): number {
  // Doubles, up to the cap.
  return Math.min(delayMs * 2, ${index % 9}000, limit("retry"));
}
\`\`\`

| Attempt | Before | After |
| --- | --- | --- |
| ${index} | 50 ms | 800 ms |

`;

export const pathOf = (session: string) => `/s/${session.split("/").at(-1)}`;

export async function seedChat(client: Client, folder: string, turns: number): Promise<SeededChat> {
  const lastWords = `That was the last of ${turns} turns.`;
  const { session, chat } = await openSession(client, folder);
  for (let turn = 1; turn <= turns; turn++) {
    const text = section(turn) + (turn === turns ? lastWords : "");
    await prompt(client, chat, promptFor({ items: 2, text, deltaBytes: text.length }, `${turns} turns`));
  }
  chat.close();
  return { path: pathOf(session.uri), lastWords };
}

/** Each streams 1,000 characters of Markdown a second, a few times a model's pace, for some minutes. */
export async function startStreaming(client: Client, folder: string, count: number): Promise<string[]> {
  const text = Array.from({ length: 500 }, (_, index) => section(index)).join("");
  const paths: string[] = [];
  for (let index = 0; index < count; index++) {
    const { session, chat } = await openSession(client, folder);
    chat.close();
    await startTurn(client, chat.uri, userMessage(promptFor({ text, deltaBytes: 20, pauseMs: 20 }, `Stream ${index}`)));
    paths.push(pathOf(session.uri));
  }
  return paths;
}
