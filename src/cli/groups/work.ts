import { type Command, Option } from "commander";
import { nonEmpty, seconds, wholeNumber } from "../arguments.ts";
import { addModel, addSession, addTerms, define, examples, PROMPT, TARGET, TASK_TARGET } from "./define.ts";

export function addWorkCommands(program: Command): void {
  const run = define(program, "run", () => import("../commands/run.ts"))
    .description("give a new session a task, and follow it to its end")
    .argument("[prompt...]", PROMPT)
    .option("--machine <name>", 'in a fleet: a name, a label, or "any" for the least loaded', nonEmpty)
    .addOption(
      new Option("--project <name>", "in a fleet: a project that another machine offers, in place of this folder")
        .argParser(nonEmpty)
        .conflicts("cwd"),
    )
    .option("-d, --detach", "print the session's id and return at once")
    .option("--json", "print one JSON object in place of the reply")
    .addHelpText(
      "after",
      examples(
        'run --agent claude --permissions edits "Fix the failing test"',
        'run --allow-delegation --max-cost 5 --timeout 2h "Have Codex review each module"',
        'run --machine build --worktree "Run the slow tests, and fix what fails"',
        'run "Review this diff:" - < change.diff',
      ),
    );
  addTerms(addModel(addSession(run)));

  const send = define(program, "send", () => import("../commands/send.ts"))
    .description("send a chat a message, which queues if it is busy")
    .argument("<target>", TARGET)
    .argument("[prompt...]", PROMPT)
    .option("--steer", "hand it to the running turn")
    .option("-w, --wait", "follow it as `run` does")
    .option("--json", "print one JSON object")
    .addHelpText("after", examples('send 3f2a --wait "Now add tests"', 'send 3f2a --steer "Leave the API alone"'));
  addTerms(addModel(send));

  onRecentTurns(define(program, "attach", () => import("../commands/attach.ts")))
    .description("chat in the terminal; detaching leaves the work running")
    .addHelpText("after", examples("attach", "attach 3f2a"));

  onRecentTurns(define(program, "show", () => import("../commands/show.ts")))
    .description("print the last turns of a chat, and what it waits for")
    .option("--json", "print JSON")
    .addHelpText("after", examples("show", 'show "Fix the failing test" -n 20'));

  define(program, "ls", () => import("../commands/ls.ts"))
    .description("list the sessions, most recently changed first")
    .option("--all", "also the archived ones")
    .option("-n, --limit <count>", "list no more than this", wholeNumber(1))
    .option("--json", "print JSON")
    .addHelpText("after", examples("ls -n 10", "ls --json"));

  define(program, "tree", () => import("../commands/tree.ts"))
    .description("draw a task's chats with their state, tokens and cost")
    .argument("[target]", `${TASK_TARGET} (default: the session that changed last)`)
    .option("--once", "do not keep it up to date at a terminal")
    .option("--json", "print JSON")
    .addHelpText("after", examples("tree", "tree 3f2a --once"));

  define(program, "wait", () => import("../commands/wait.ts"))
    .description("follow a task until it is quiet, and exit as `run` would")
    .argument("<target>", TASK_TARGET)
    .option("--json", "print one JSON object in place of the reply")
    .addHelpText("after", examples('wait "$(hostler run --detach "Update the docs")"'));

  define(program, "cancel", () => import("../commands/cancel.ts"))
    .description("cancel a chat's turn and hold its inbox")
    .argument("<target>", TARGET)
    .option("--tree", "stop its whole task")
    .option("--json", "print JSON")
    .addHelpText("after", examples("cancel 3f2a", 'cancel "Fix the failing test" --tree'));

  define(program, "resume", () => import("../commands/resume.ts"))
    .description("take up an interrupted turn, and let a held inbox run")
    .argument("<target>", TARGET)
    .option("-w, --wait", "follow it as `run` does")
    .addOption(
      new Option("--at-reset", "not now, but when the vendor's usage limit resets").conflicts(["wait", "after"]),
    )
    .addOption(
      new Option("--after <time>", "not now, but after this long, such as 2h").argParser(seconds).conflicts("wait"),
    )
    .addOption(new Option("--cancel", "call off a resume that was put off").conflicts(["wait", "after", "atReset"]))
    .option("--json", "print JSON")
    .addHelpText("after", examples("resume 3f2a --wait", "resume 3f2a --at-reset"));

  const extend = define(program, "extend", () => import("../commands/extend.ts"))
    .description("change what a task may use; by itself, double the limit that it reached")
    .argument("<target>", TASK_TARGET)
    .option("--json", "print JSON")
    .addHelpText("after", examples("extend 3f2a", "extend 3f2a --max-cost 10 --grant edits"));
  addTerms(extend);

  define(program, "rm", () => import("../commands/rm.ts"))
    .description("delete sessions or peer chats, with their history")
    .argument("<targets...>", TARGET)
    .option("--json", "print JSON")
    .addHelpText("after", examples("rm 3f2a 9c1e"));
}

const onRecentTurns = (command: Command): Command =>
  command
    .argument("[target]", `${TARGET} (default: the session that changed last)`)
    .option("-n, --turns <count>", "how many earlier turns to show (default: 5)", wholeNumber(1));
