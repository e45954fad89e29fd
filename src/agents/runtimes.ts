// The agents' runtimes are too large to ship, so they are installed from npm into a folder of their own.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { agentIdOf } from "./agent-id.ts";
import { AgentError } from "./agent.ts";

export type RuntimeName = "claude" | "codex" | "copilotcli" | "opencode";

export interface RuntimePackage {
  packageName: string;
  /** The version that Hostler is tested with. */
  version: string;
  /** Roughly, once installed. */
  megabytes: number;
}

export const RUNTIME_PACKAGES: Readonly<Record<RuntimeName, RuntimePackage>> = {
  claude: { packageName: "@anthropic-ai/claude-agent-sdk", version: "0.3.358", megabytes: 370 },
  codex: { packageName: "@openai/codex", version: "0.177.4", megabytes: 400 },
  copilotcli: { packageName: "@github/copilot-sdk", version: "1.0.34", megabytes: 210 },
  opencode: { packageName: "opencode-ai", version: "1.19.5", megabytes: 420 },
};

export const RUNTIME_NAMES = Object.keys(RUNTIME_PACKAGES) as RuntimeName[];

/** The runtime that a person means by `name`, if there is one. */
export function runtimeNameOf(name: string): RuntimeName | undefined {
  const id = agentIdOf(name);
  return RUNTIME_NAMES.find((runtime) => runtime === id);
}

type Exports = string | { [condition: string]: Exports | undefined };

interface Manifest {
  version: string;
  main?: string;
  exports?: Exports;
}

/** Nothing here is cached, so a runtime is found as soon as another process has installed it. */
export class Runtimes {
  readonly #modules: string;

  constructor(folder: string) {
    this.#modules = resolve(folder, "node_modules");
  }

  isInstalled(name: RuntimeName): boolean {
    return isPackage(this.#homeOf(name));
  }

  installedVersion(name: RuntimeName): string | undefined {
    return this.isInstalled(name) ? readManifest(this.#homeOf(name)).version : undefined;
  }

  /** The folder of a runtime's package, or of one that it depends on, such as its build for this platform. */
  packageFolder(name: RuntimeName, packageName: string): string {
    const cure = `Run \`hostler agents add ${name}\`.`;
    if (!this.isInstalled(name)) throw new AgentError("notInstalled", `The ${name} runtime is not installed. ${cure}`);
    // `install` keeps a runtime's dependencies inside it. A plain `npm install` puts them beside it.
    const places = [join(this.#homeOf(name), "node_modules", packageName), join(this.#modules, packageName)];
    const folder = places.find(isPackage);
    if (!folder) throw new AgentError("notInstalled", `The ${name} runtime lacks ${packageName}. ${cure}`);
    return folder;
  }

  async load<Module>(name: RuntimeName, packageName: string): Promise<Module> {
    const folder = this.packageFolder(name, packageName);
    const { exports, main = "index.js" } = readManifest(folder);
    return (await import(pathToFileURL(join(folder, importEntry(exports) ?? main)).href)) as Module;
  }

  /** Installs the tested version, in place of any other. */
  async install(name: RuntimeName, onProgress: (line: string) => void, signal?: AbortSignal): Promise<void> {
    const { installPackage } = await import("./install-package.ts");
    await installPackage(RUNTIME_PACKAGES[name], this.#modules, onProgress, signal);
  }

  #homeOf(name: RuntimeName): string {
    return join(this.#modules, RUNTIME_PACKAGES[name].packageName);
  }
}

const isPackage = (folder: string): boolean => existsSync(join(folder, "package.json"));

const readManifest = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Manifest;

/** Node can resolve a package from another folder only as `require` would, which picks its CommonJS build. */
function importEntry(exports: Exports | undefined): string | undefined {
  if (typeof exports !== "object") return exports;
  return importEntry(exports["."] ?? exports.node ?? exports.import ?? exports.default);
}
