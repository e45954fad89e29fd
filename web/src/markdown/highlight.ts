import { type Language, languageNamed } from "./languages.ts";

export interface Token {
  text: string;
  /** A CSS variable, so it follows the theme. */
  color?: string;
}

export interface HighlightRequest {
  id: number;
  code: string;
  language: Language;
  fromLine: number;
}

export interface HighlightReply {
  id: number;
  lines: Token[][];
}

/** More would be more elements than the page can lay out between two keys. */
const MAX_CODE_LENGTH = 60_000;

const waiting = new Map<number, (lines: Token[][]) => void>();
let worker: Worker | undefined;
let nextId = 0;

/** The tokens of each line from `fromLine` on. There are none for an unknown language or very long code. */
export function highlight(code: string, languageName: string, fromLine = 0): Promise<Token[][]> {
  const language = languageNamed(languageName);
  if (!language || code.length > MAX_CODE_LENGTH) return Promise.resolve([]);
  return new Promise((resolve) => {
    const id = nextId++;
    waiting.set(id, resolve);
    (worker ??= startWorker()).postMessage({ id, code, language, fromLine } satisfies HighlightRequest);
  });
}

function startWorker(): Worker {
  const started = new Worker(HIGHLIGHT_WORKER_URL, { type: "module" });
  started.addEventListener("message", ({ data: { id, lines } }: MessageEvent<HighlightReply>) => {
    waiting.get(id)?.(lines);
    waiting.delete(id);
  });
  // The host was away. The next request tries again.
  started.addEventListener("error", () => {
    started.terminate();
    worker = undefined;
    for (const resolve of waiting.values()) resolve([]);
    waiting.clear();
  });
  return started;
}
