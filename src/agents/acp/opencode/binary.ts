import { join } from "node:path";
import type { Runtimes } from "../../runtimes.ts";

/** The program in OpenCode's platform package. Its main package holds only a stub until an install script has run. */
export function installedOpenCode(runtimes: Runtimes): string {
  const isWindows = process.platform === "win32";
  // The baseline build runs on processors without AVX2 too.
  const arch = process.arch === "x64" ? "x64-baseline" : process.arch;
  const build = `opencode-${isWindows ? "windows" : process.platform}-${arch}`;
  const programIn = (packageName: string): string =>
    join(runtimes.packageFolder("opencode", packageName), "bin", isWindows ? "opencode.exe" : "opencode");
  try {
    return programIn(`${build}-musl`);
  } catch {
    // npm installs the musl build only on a system that needs it.
    return programIn(build);
  }
}
