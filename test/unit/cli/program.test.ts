// What every command is held to, present and future.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { split } from "shlex";
import { expect, test } from "vitest";
import { ExitCode } from "../../../src/cli/exit.ts";
import { defineProgram } from "../../../src/cli/program.ts";

const root = join(import.meta.dirname, "../../..");
const read = (path: string) => readFileSync(join(root, path), "utf8");

/** They hold a conversation, serve, or print a script, so they have no result. */
const WITHOUT_JSON = ["attach", "serve", "mcp", "completion"];

const descendants = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...descendants(each)]);
const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}`.trim() : "";
const commands = descendants(defineProgram()).filter((command) => !command.name().startsWith("__"));

function helpOf(command: Command): string {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

/** The command that a line would run. It throws if the line is not valid. */
function commandRunBy(line: string): string {
  const program = defineProgram();
  let ran = "";
  for (const command of descendants(program)) command.action(() => void (ran = pathOf(command)));
  const words = split(line);
  const redirection = words.findIndex((word) => /^[<>|]$/.test(word));
  program.parse(redirection < 0 ? words : words.slice(0, redirection), { from: "user" });
  return ran;
}

test.each(commands.map((command) => [pathOf(command), command] as const))("%s", (path, command) => {
  const help = helpOf(command);
  expect(command.description()).toMatch(/^[a-z].*[^.]$/);

  const examples = [...(help.split("\nExamples:\n")[1] ?? "").matchAll(/^ {2}hostler (.*)/gm)].map(([, line]) => line);
  const shown = examples.map((line) => commandRunBy(line.replace(/\$\(.*\)/, "3f2a")));
  expect(shown.filter((ran) => `${ran} `.startsWith(`${path} `))).not.toEqual([]);

  const isOnlyAGroup = command.commands.length > 0 && command.options.length === 0;
  expect(help.includes("--json")).toBe(!isOnlyAGroup && !WITHOUT_JSON.includes(path));
  expect(read("docs/cli.md")).toMatch(new RegExp(`\`${path.split(" ")[0]}[ \`]`));
});

test("every exit code is in the help and in the manual", () => {
  for (const code of Object.values(ExitCode)) {
    expect(helpOf(defineProgram()).split("Exit codes:")[1]).toMatch(new RegExp(` ${code} \\w`));
    expect(read("docs/cli.md")).toMatch(new RegExp(`^\\| ${code} +\\|`, "m"));
  }
});

test("text reaches the terminal through output.ts, except in the files that are known to clean their own", () => {
  const files = readdirSync(join(root, "src/cli"), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
  const matching = (pattern: RegExp) => files.filter((name) => pattern.test(read(`src/cli/${name}`))).sort();

  expect(matching(/std(out|err)\.write\(|console\./)).toEqual([
    "attach/line-editor.ts",
    ...["diff", "doctor", "export", "logs", "pair", "search", "serve", "tree"].map((name) => `commands/${name}.ts`),
    "in-agent/reading.ts",
    "input.ts",
    "output.ts",
  ]);
  // Both ask the stream whether it has colours, which is where NO_COLOR and pipes are heeded.
  expect(matching(/styleText\(|\\x1b\[[\d;]*m/)).toEqual(["commands/pair.ts", "output.ts"]);
});
