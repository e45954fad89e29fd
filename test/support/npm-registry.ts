import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { RUNTIME_PACKAGES } from "../../src/agents/runtimes.ts";
import { tempFolder } from "../unit/temp-folder.ts";
import { writeFile } from "./host/sandbox.ts";

export const STAND_IN_BUILD = "opencode-any-platform";

/** A loopback registry that has a small stand-in for OpenCode. Returns the variables that point the real npm at it. */
export async function registryForTest({ withBuild = true, onRequest = () => true } = {}): Promise<
  Record<string, string>
> {
  const { packageName, version } = RUNTIME_PACKAGES.opencode;
  const manifests = [
    {
      name: packageName,
      version,
      optionalDependencies: { [STAND_IN_BUILD]: "1.0.0" },
      scripts: { postinstall: "exit 1" },
    },
    ...(withBuild ? [{ name: STAND_IN_BUILD, version: "1.0.0" }] : []),
  ];
  const routes = new Map<string, string | Buffer>();
  const server = createServer(async (request, response) => {
    if (await onRequest()) response.writeHead(routes.has(request.url) ? 200 : 404).end(routes.get(request.url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const manifest of manifests) {
    const folder = tempFolder();
    writeFile(join(folder, "package/package.json"), JSON.stringify(manifest));
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}/${manifest.name}.tgz` } } };
    routes.set(`/${manifest.name}`, JSON.stringify({ name: manifest.name, versions }));
    routes.set(`/${manifest.name}.tgz`, execFileSync("tar", ["cz", "package"], { cwd: folder }));
  }
  return {
    npm_config_registry: url,
    npm_config_noproxy: "127.0.0.1",
    npm_config_cache: tempFolder(),
    npm_config_userconfig: join(tempFolder(), "npmrc"),
  };
}
