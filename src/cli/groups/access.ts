import type { Command } from "commander";
import { define, examples } from "./define.ts";

export function addAccessCommands(program: Command): void {
  define(program, "pair", () => import("../commands/pair.ts"))
    .description("print a QR code that signs a phone in")
    .option("--json", "print JSON")
    .addHelpText("after", examples("pair", "pair --json"));

  const token = define(program, "token", () => import("../commands/token.ts"))
    .description("list who can sign in")
    .option("--json", "print JSON")
    .addHelpText("after", examples("token", "token revoke 3f2a9c1e", "token rotate"));
  define(token, "revoke", () => import("../commands/token-revoke.ts"))
    .description("sign devices out, at once")
    .argument("[device...]", "an id or a name, from `hostler token`")
    .option("--all", "every device")
    .option("--json", "print JSON")
    .addHelpText("after", examples('token revoke "Safari on iPhone"', "token revoke --all"));
  define(token, "rotate", () => import("../commands/token-rotate.ts"))
    .description("replace the owner's token, and close its connections")
    .option("--json", "print JSON")
    .addHelpText("after", examples("token rotate"));
}
