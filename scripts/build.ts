// Bundles the package into a folder. Run by itself, it builds dist/.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import * as rolldown from "rolldown";
import { settingsJsonSchema } from "../src/config/settings-json-schema.ts";
import { buildWeb } from "./build-web.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Node loads CommonJS a sixth faster than ES modules, and esbuild cannot split it into parts that load on first use. */
async function buildForNode(outdir: string): Promise<void> {
  const { output } = await rolldown.build({
    cwd: root,
    input: {
      cli: "src/cli/main.ts",
      client: "src/client/index.ts",
      host: "src/app/index.ts",
      reaper: "src/agents/process/reaper.ts",
    },
    platform: "node",
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node20.19" },
    external: ["@photostructure/sqlite", "@lydell/node-pty", "bufferutil", "utf-8-validate"],
    output: {
      dir: outdir,
      format: "cjs",
      strict: true,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      comments: false,
      // Node prints the whole line of an uncaught error, and a stack trace needs the names.
      minify: { mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
    },
  });
  for (const chunk of output) {
    if (chunk.type !== "chunk" || !chunk.isEntry) continue;
    const asModule = `export { ${chunk.exports.join(", ")} } from "./${chunk.fileName}";\n`;
    writeFileSync(join(outdir, `${chunk.name}.js`), asModule);
  }
}

export async function build(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await buildForNode(outdir);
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
