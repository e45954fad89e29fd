// The languages that are highlighted, by shiki's names, with their other names and file endings.
const ALIASES = {
  c: ["h"],
  cpp: ["c++", "cc", "cxx", "hpp", "hh"],
  csharp: ["cs", "c#"],
  css: [],
  diff: ["patch"],
  docker: ["dockerfile"],
  go: ["golang"],
  html: ["htm", "vue", "svelte"],
  ini: ["cfg", "properties"],
  java: [],
  json: ["jsonc", "json5", "jsonl"],
  kotlin: ["kt", "kts"],
  make: ["makefile", "mk"],
  markdown: ["md", "mdx"],
  php: [],
  powershell: ["ps1", "pwsh"],
  python: ["py", "pyi"],
  ruby: ["rb"],
  rust: ["rs"],
  shellscript: ["sh", "bash", "zsh", "shell", "console"],
  sql: [],
  swift: [],
  toml: [],
  tsx: ["jsx", "js", "javascript", "mjs", "cjs"],
  typescript: ["ts", "mts", "cts"],
  xml: ["svg"],
  yaml: ["yml"],
} satisfies Record<string, string[]>;

export type Language = keyof typeof ALIASES;

const BY_NAME = new Map(
  Object.entries(ALIASES).flatMap(([language, aliases]) =>
    [language, ...aliases].map((name) => [name, language as Language] as const),
  ),
);

export const languageNamed = (name: string): Language | undefined => BY_NAME.get(name.toLowerCase());

export const languageOfPath = (path: string): Language | undefined => languageNamed(path.split(/[./\\]/).at(-1) ?? "");
