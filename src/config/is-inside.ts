import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies within it, as they are spelled. It follows no link. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}
