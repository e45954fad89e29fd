// Bundles the package into a folder. Run by itself, it builds dist/.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { settingsJsonSchema } from "../src/config/settings-json-schema.ts";
import { buildWeb } from "./build-web.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Importing `node:http` reads all its exports, which on Node 22 and later loads a WebSocket client: 30 ms and 9 MB. */
const requireHttp: esbuild.Plugin = {
  name: "require-http",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:http$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "required" } : undefined,
    );
    plugin.onLoad({ filter: /./, namespace: "required" }, () => ({
      contents: 'module.exports = require("node:http");',
    }));
  },
};

export async function build(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: {
      cli: "src/cli/main.ts",
      client: "src/client/index.ts",
      host: "src/app/index.ts",
      reaper: "src/agents/process/reaper.ts",
    },
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    mainFields: ["module", "main"],
    external: ["@photostructure/sqlite", "@lydell/node-pty", "bufferutil", "utf-8-validate"],
    plugins: [requireHttp],
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    // Bundled CommonJS packages call require() for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
    logLevel: "warning",
  });
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: ["src/client/index.ts"],
    outfile: join(outdir, "client.browser.js"),
    bundle: true,
    format: "esm",
    platform: "browser",
    logLevel: "warning",
  });
  writeFileSync(join(outdir, "config.schema.json"), `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await build(join(root, "dist"));
  await buildWeb(join(root, "dist"));
}
