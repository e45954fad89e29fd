// Bundles the web UI into web/ under a build folder: index.html, and hashed assets with a gzipped copy of each.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const ENTRY = "web/src/main.tsx";
const APP = "web/src/app/app.tsx";
const ICON = "web/icon.svg";
const WORKER = "web/src/markdown/highlight-worker.ts";

/**
 * esbuild makes a chunk for each set of views that share a file, which would cut the first screen into dozens that
 * compress badly. A lazy view that imports the whole app, which is loaded by then, leaves it in one piece.
 */
const APP_IN_ONE_CHUNK: esbuild.Plugin = {
  name: "app-in-one-chunk",
  setup(build) {
    build.onResolve({ filter: /^\..*\.tsx$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: relative(root, join(resolveDir, path)), namespace: "view" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "view" }, ({ path }) => ({
      contents: `import "./${APP}"; export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: root,
    }));
  },
};

const url = (path: string) => `/assets/${basename(path)}`;

export async function buildWeb(buildFolder: string): Promise<void> {
  const assets = join(buildFolder, "web/assets");
  const worker = await bundle(assets, [WORKER]);
  const define = { HIGHLIGHT_WORKER_URL: JSON.stringify(url(worker.outputOf(WORKER))) };
  const { files, outputs, outputOf } = await bundle(assets, [ENTRY, ICON], define);
  const script = outputOf(ENTRY);
  // The entry's style sheet holds those of the lazy chunks too.
  const styles = outputs[script]!.cssBundle!;

  mkdirSync(assets, { recursive: true });
  for (const { path, contents } of [...worker.files, ...files]) {
    if (path.endsWith(".css") && basename(path) !== basename(styles)) continue;
    writeFileSync(path, contents);
    writeFileSync(`${path}.gz`, gzipSync(contents));
  }

  const tags = [
    `<link rel="icon" href="${url(outputOf(ICON))}" />`,
    `<link rel="stylesheet" href="${url(styles)}" />`,
    ...importsOf(script, outputs).map((path) => `<link rel="modulepreload" href="${url(path)}" />`),
    `<script type="module" src="${url(script)}"></script>`,
  ];
  const page = readFileSync(join(root, "web/index.html"), "utf8");
  writeFileSync(join(buildFolder, "web/index.html"), page.replace("<!-- assets -->", tags.join("\n    ")));
}

async function bundle(outdir: string, entryPoints: string[], define?: Record<string, string>) {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    define,
    entryNames: "[name]-[hash]",
    loader: { ".svg": "copy" },
    plugins: [APP_IN_ONE_CHUNK],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "browser",
    target: "es2024",
    minify: true,
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  const { outputs } = metafile;
  const outputOf = (input: string) => Object.keys(outputs).find((path) => input in outputs[path]!.inputs)!;
  return { files: outputFiles, outputs, outputOf };
}

/** All that a script imports before it runs, so that a browser can fetch it in one round trip. */
function importsOf(script: string, outputs: esbuild.Metafile["outputs"]): string[] {
  const found = new Set([script]);
  for (const path of found) {
    for (const each of outputs[path]!.imports) if (each.kind === "import-statement") found.add(each.path);
  }
  return [...found].slice(1);
}
