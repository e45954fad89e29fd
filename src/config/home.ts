import { homedir } from "node:os";

/** No shell reads a `~` in a settings file, in an MCP client's arguments or in `--option=~/path`. */
export const withHome = (path: string, home = homedir()): string => path.replace(/^~(?=$|[/\\])/, () => home);
