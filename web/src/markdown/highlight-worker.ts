// Runs in a worker, since compiling a grammar takes far longer than a frame.
import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import type { HighlightReply, HighlightRequest, Token } from "./highlight.ts";
import type { Language } from "./languages.ts";

const GRAMMARS: Record<Language, LanguageInput> = {
  c: () => import("shiki/langs/c.mjs"),
  cpp: () => import("shiki/langs/cpp.mjs"),
  csharp: () => import("shiki/langs/csharp.mjs"),
  css: () => import("shiki/langs/css.mjs"),
  diff: () => import("shiki/langs/diff.mjs"),
  docker: () => import("shiki/langs/docker.mjs"),
  go: () => import("shiki/langs/go.mjs"),
  html: () => import("shiki/langs/html.mjs"),
  ini: () => import("shiki/langs/ini.mjs"),
  java: () => import("shiki/langs/java.mjs"),
  json: () => import("shiki/langs/json.mjs"),
  kotlin: () => import("shiki/langs/kotlin.mjs"),
  make: () => import("shiki/langs/make.mjs"),
  markdown: () => import("shiki/langs/markdown.mjs"),
  php: () => import("shiki/langs/php.mjs"),
  powershell: () => import("shiki/langs/powershell.mjs"),
  python: () => import("shiki/langs/python.mjs"),
  ruby: () => import("shiki/langs/ruby.mjs"),
  rust: () => import("shiki/langs/rust.mjs"),
  shellscript: () => import("shiki/langs/shellscript.mjs"),
  sql: () => import("shiki/langs/sql.mjs"),
  swift: () => import("shiki/langs/swift.mjs"),
  toml: () => import("shiki/langs/toml.mjs"),
  tsx: () => import("shiki/langs/tsx.mjs"),
  typescript: () => import("shiki/langs/typescript.mjs"),
  xml: () => import("shiki/langs/xml.mjs"),
  yaml: () => import("shiki/langs/yaml.mjs"),
};

const MAX_LINE_LENGTH = 1000;
const PLAIN_COLOR = "var(--code-foreground)";

const theme = createCssVariablesTheme({ variablePrefix: "--code-" });
const engine = createJavaScriptRegexEngine({ forgiving: true });
const shiki = createHighlighterCoreSync({ themes: [theme], langs: [], engine });

/** The whole lines of the last request. Code that is streaming in goes on from there. */
let last: { language: Language; code: string; lines: Token[][]; state?: GrammarState } | undefined;

function tokenize(code: string, lang: Language, grammarState: GrammarState | undefined) {
  // With no time limit, since the first line also pays for compiling the grammar.
  const limits = { tokenizeMaxLineLength: MAX_LINE_LENGTH, tokenizeTimeLimit: 0 };
  const result = shiki.codeToTokens(code, { lang, theme, grammarState, ...limits });
  const lines = result.tokens.map((line) =>
    line.map(({ content: text, color }): Token => (color === PLAIN_COLOR ? { text } : { text, color })),
  );
  return { lines, state: result.grammarState };
}

async function linesOf({ code, language, fromLine }: HighlightRequest): Promise<Token[][]> {
  if (!shiki.getLoadedLanguages().includes(language)) await shiki.loadLanguage(GRAMMARS[language]);
  if (last?.language !== language || !code.startsWith(last.code)) last = { language, code: "", lines: [] };
  const end = code.lastIndexOf("\n") + 1;
  if (end > last.code.length) {
    const { lines, state } = tokenize(code.slice(last.code.length, end).replace(/\r?\n$/, ""), language, last.state);
    last = { language, code: code.slice(0, end), lines: [...last.lines, ...lines], state };
  }
  return [...last.lines, ...tokenize(code.slice(end), language, last.state).lines].slice(fromLine);
}

addEventListener("message", ({ data: request }: MessageEvent<HighlightRequest>) => {
  const reply = (lines: Token[][]) => postMessage({ id: request.id, lines } satisfies HighlightReply);
  // Code without its colours is still code.
  linesOf(request).then(reply, () => reply([]));
});
