import type { Command } from "commander";
import { filePath, nonEmpty, repeated } from "../arguments.ts";
import { define, examples, level } from "./define.ts";

export function addFleetCommands(program: Command): void {
  const fleet = program
    .command("fleet")
    .description("join hosts on several machines, through a NATS server")
    .addHelpText(
      "after",
      examples("fleet config ./nats laptop build", "fleet ls", 'run --machine any "Fix the build"'),
    );

  define(fleet, "ls", () => import("../commands/fleet-ls.ts"), { isDefault: true })
    .description("list the machines, and what each offers")
    .option("--json", "print JSON")
    .addHelpText("after", examples("fleet ls", "fleet ls --json"));

  define(fleet, "join", () => import("../commands/fleet-join.ts"))
    .description("join a fleet, or replace what this host offers it")
    .argument("<url>", "the NATS server, as tls://name:port or nats://name:port")
    .requiredOption("--name <name>", "this machine's name in the fleet", nonEmpty)
    .option("--creds <file>", "this machine's key, which has to stay there", filePath)
    .option("--ca <file>", "the certificate that signed the server's, if the system does not trust it", filePath)
    .option("--offer <dir>", "a project that others may see and work in; repeat it (default: none)", repeated)
    .addOption(level("--level <level>", "the highest at which they may work here (default: ask)"))
    .option("--label <label>", "a word by which others can choose this machine; repeat it", repeated)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples(
        "fleet join tls://nats.example.com --name laptop --creds ~/laptop.creds",
        "fleet join tls://nats.example.com --name build --creds ~/build.creds --offer ~/app --level edits --label gpu",
      ),
    );

  define(fleet, "leave", () => import("../commands/fleet-leave.ts"))
    .description("withdraw all that this host has published, and forget the other machines")
    .option("--json", "print JSON")
    .addHelpText("after", examples("fleet leave"));

  define(fleet, "config", () => import("../commands/fleet-config.ts"))
    .description("write a NATS server's configuration, and a key for each machine")
    .argument("<dir>", "where they go; give it again to add or remove machines", filePath)
    .argument("[machines...]", "the names of the machines to add")
    .option("--remove <machine>", "take a machine's key away; repeat it", repeated)
    .option("--listen <address>", "address:port (default: 0.0.0.0:4222 with TLS, else 127.0.0.1:4222)", nonEmpty)
    .option("--tls-cert <file>", "the server's certificate, in PEM", filePath)
    .option("--tls-key <file>", "its key", filePath)
    .option("--private-network", "the network encrypts by itself, as a VPN does, so --listen needs no TLS")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples(
        "fleet config ./nats laptop build --tls-cert cert.pem --tls-key key.pem",
        "fleet config ./nats desktop --remove laptop",
      ),
    );
}
