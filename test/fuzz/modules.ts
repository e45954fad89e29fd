import { readdirSync } from "node:fs";
import { join } from "node:path";

/** Imports every module in these folders of `src`. */
export function modulesIn(...folders: string[]): Promise<object[]> {
  const files = folders
    .map((name) => join(import.meta.dirname, "../../src", name))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)));
  return Promise.all(files.filter((file) => file.endsWith(".ts")).map((file) => import(file)));
}
