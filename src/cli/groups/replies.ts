import { type Command, Option } from "commander";
import { define, examples, TARGET } from "./define.ts";

export function addReplyCommands(program: Command): void {
  const confirmation = (command: Command) =>
    command
      .argument("<target>", TARGET)
      .option("--call <id>", "the tool call, where several wait")
      .addOption(new Option("--all", "every call that waits there now").conflicts("call"))
      .option("--json", "print JSON");

  confirmation(define(program, "approve", () => import("../commands/approve.ts")))
    .description("allow a tool call that waits for you")
    .addOption(new Option("--for <span>", "also allow the like of it from now on").choices(["session", "task"]))
    .addHelpText("after", examples("approve 3f2a", "approve 3f2a --for task"));

  confirmation(define(program, "deny", () => import("../commands/deny.ts")))
    .description("refuse a tool call that waits for you")
    .option("--reason <text>", "what to tell the agent")
    .addHelpText("after", examples('deny 3f2a --reason "Use the staging database"'));

  define(program, "answer", () => import("../commands/answer.ts"))
    .description("reply to an agent's question")
    .argument("<target>", TARGET)
    .argument("[answers...]", "one for each question: text, or options by number or label, with commas between")
    .option("--decline", "give no answer")
    .option("--json", "print JSON")
    .addHelpText("after", examples("answer 3f2a 2", 'answer 3f2a 1,3 "by Friday"'));
}
