// Installs one npm package into a node_modules folder, completely or not at all.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import crossSpawn from "cross-spawn";
import { makeWorkFolder } from "../config/work-folder.ts";
import { messageOf } from "../protocol/errors.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { agentEnvironment } from "./environment.ts";
import type { RuntimePackage } from "./runtimes.ts";

const PROGRESS_INTERVAL_MS = 2000;

export async function installPackage(
  { packageName, version, megabytes }: RuntimePackage,
  modules: string,
  onProgress: (line: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  const folder = dirname(modules);
  const spec = `${packageName}@${version}`;
  const target = join(modules, packageName);
  onProgress(`Installing ${spec} (about ${megabytes} MB) in ${folder}`);
  await mkdir(dirname(target), { recursive: true });

  const staging = await makeWorkFolder(folder, ".installing");
  const stopReporting = reportGrowth(staging, (done) => onProgress(`${done} of about ${megabytes} MB`));
  try {
    const staged = await stage(packageName, spec, staging, signal);
    await checkPlatformBuild(staged);
    if (existsSync(target)) await rename(target, join(staging, "replaced"));
    await rename(staged, target);
  } catch (cause) {
    throw new Error(`Could not install ${spec}: ${messageOf(cause)}`, { cause });
  } finally {
    stopReporting();
    await rm(staging, { recursive: true, force: true });
  }
  onProgress(`Installed ${spec}`);
}

/** A global install keeps every dependency inside the package, so that one rename can put it all in place. */
async function stage(packageName: string, spec: string, staging: string, signal?: AbortSignal): Promise<string> {
  // --prefix would also move the machine's npmrc, which may name its registry, proxy or certificates.
  const globalConfig = await npm(["config", "get", "globalconfig"], staging, signal);
  // Flags outrank the npm_config_* variables that `npx` and `npm run` hand down.
  const flags = ["--global", "--prefix", staging, "--globalconfig", globalConfig, "--ignore-scripts", "--no-dry-run"];
  const contents = ["--include=optional", "--include=peer", "--no-legacy-peer-deps", "--no-bin-links"];
  await npm(["install", spec, ...flags, ...contents, "--no-audit", "--no-fund"], staging, signal);
  return join(staging, process.platform === "win32" ? "" : "lib", "node_modules", packageName);
}

/** A runtime's program comes in an optional dependency, and npm says nothing when one of those fails. */
async function checkPlatformBuild(folder: string): Promise<void> {
  const manifest = JSON.parse(await readFile(join(folder, "package.json"), "utf8")) as {
    optionalDependencies?: object;
  };
  const builds = Object.keys(manifest.optionalDependencies ?? {});
  if (builds.length === 0 || builds.some((build) => existsSync(join(folder, "node_modules", build)))) return;
  throw new Error(`npm fetched no build for ${process.platform}-${process.arch}. Check the network and try again.`);
}

async function npm(args: string[], cwd: string, signal?: AbortSignal): Promise<string> {
  const env = agentEnvironment(process.env, {});
  const child = crossSpawn("npm", [...args, "--loglevel=error", "--no-color", "--no-json"], {
    cwd,
    env,
    signal,
    windowsHide: true,
  });
  const closed = once(child, "close").catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw new Error("npm could not be run. Install it, or add it to PATH.", { cause });
  });
  const [[code], output, errors] = await Promise.all([closed, text(child.stdout!), text(child.stderr!)]);
  if (code === 0) return output.trim();
  const reasons = errors.split("\n").map((line) => line.replace(/^npm (error|ERR!)/, "").trim());
  const reason = reasons.find((line) => line && !/^(code|errno|syscall|path) /.test(line));
  throw new Error(reason ? `npm says: ${reason}` : "npm was interrupted.");
}

/** npm shows no progress without a terminal, so the folder's size stands in for it. Returns a function that stops. */
function reportGrowth(folder: string, report: (megabytes: number) => void): () => void {
  let reported = 0;
  const timer = setInterval(() => {
    megabytesIn(folder).then(
      (megabytes) => {
        if (megabytes > reported) report((reported = megabytes));
      },
      () => {
        // npm moved a file while it was being counted. The next count will do.
      },
    );
  }, PROGRESS_INTERVAL_MS);
  return () => {
    clearInterval(timer);
    reported = Infinity;
  };
}

async function megabytesIn(folder: string): Promise<number> {
  const names = await readdir(folder, { recursive: true });
  const files = await Promise.all(names.map((name) => lstat(join(folder, name))));
  return Math.round(files.reduce((bytes, { size }) => bytes + size, 0) / MEGABYTE);
}
