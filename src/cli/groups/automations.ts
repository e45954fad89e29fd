import { type Command, Option } from "commander";
import { lastMoment, nonEmpty, wholeNumber } from "../arguments.ts";
import { addModel, addSession, addTerms, define, examples, PROMPT } from "./define.ts";

const SCHEDULE = "a schedule's name, its id or the start of that";

export function addAutomationCommands(program: Command): void {
  addScheduleCommands(
    program
      .command("schedule")
      .description("run a task at set times: add, ls, show, edit, run and more")
      .addHelpText("after", examples('schedule add --cron "0 7 * * *" "List the TODO comments in src"', "schedule ls")),
  );

  const notify = program
    .command("notify")
    .description("check the notifications that config.jsonc sets up")
    .addHelpText("after", examples("notify test"));
  define(notify, "test", () => import("../commands/notify-test.ts"))
    .description("have the host send a test to each target")
    .argument("[name]", "only this target")
    .option("--json", "print JSON")
    .addHelpText("after", examples("notify test", "notify test phone"));
}

function addScheduleCommands(schedule: Command): void {
  const add = define(schedule, "add", () => import("../commands/schedule-add.ts"))
    .description("give a new session this task each time that a cron expression matches")
    .argument("[prompt...]", PROMPT)
    .option("--paused", "add it without letting it run yet")
    .addHelpText(
      "after",
      examples(
        'schedule add --cron "0 7 * * MON-FRI" --name review -p read-only --allow-delegation "Have Codex review this branch"',
        'schedule add --cron "30 2 * * *" --tz Europe/Berlin --worktree -p full --timeout 1h - < nightly.md',
      ),
    );
  addDefinition(add, cron().makeOptionMandatory());

  define(schedule, "ls", () => import("../commands/schedule-ls.ts"), { isDefault: true })
    .description("list the schedules, with each one's next and last run")
    .option("--json", "print JSON")
    .addHelpText("after", examples("schedule ls"));

  onSchedule(define(schedule, "show", () => import("../commands/schedule-show.ts")))
    .description("show a schedule and the history of its runs")
    .addHelpText("after", examples("schedule show review"));

  const edit = define(schedule, "edit", () => import("../commands/schedule-edit.ts"))
    .description("change what is given, and keep the rest")
    .argument("<schedule>", SCHEDULE)
    .argument("[prompt...]", 'a new prompt; "-" reads standard input')
    .addHelpText(
      "after",
      examples('schedule edit review --cron "0 8 * * *" --max-cost 2', "schedule edit review --no-until"),
    );
  addDefinition(edit, cron())
    .optionsGroup("To take back:")
    .option("--no-worktree", "work in the folder itself")
    .option("--no-max-runs", "run any number of times")
    .option("--no-until", "have no last day")
    .option("--reset-terms", "drop the task's limits and grants, but for those given now");

  onSchedule(define(schedule, "run", () => import("../commands/schedule-run.ts")))
    .description("start a run now, even if the schedule is paused")
    .option("-w, --wait", "follow it as `run` does")
    .addHelpText("after", examples("schedule run review --wait"));

  onSchedule(define(schedule, "pause", () => import("../commands/schedule-pause.ts")))
    .description("start no more runs; one that is at work goes on")
    .addHelpText("after", examples("schedule pause review"));
  onSchedule(define(schedule, "resume", () => import("../commands/schedule-resume.ts")))
    .description("run again from the next time on")
    .addHelpText("after", examples("schedule resume review"));
  onSchedule(define(schedule, "rm", () => import("../commands/schedule-rm.ts")))
    .description("remove a schedule and its history, and keep the sessions of its runs")
    .addHelpText("after", examples("schedule rm review"));
}

const onSchedule = (command: Command): Command =>
  command.argument("<schedule>", SCHEDULE).option("--json", "print JSON");

const cron = (): Option =>
  new Option("--cron <expression>", 'minute, hour, day of month, month and day of week, such as "30 9 * * MON-FRI"');

function addDefinition(command: Command, cronOption: Option): Command {
  command
    .addOption(cronOption)
    .option("--tz <zone>", "its time zone, such as Europe/Berlin (default: this machine's)", nonEmpty)
    .option("--name <name>", "its name (default: the start of the prompt)", nonEmpty)
    .addOption(
      new Option("--misfire <policy>", "for times missed while the host was off or asleep (default: run-once)").choices(
        ["run-once", "skip"],
      ),
    )
    .option("--max-runs <count>", "pause after this many scheduled runs", wholeNumber(1))
    .option("--until <date>", "pause after this day or time, such as 2030-06-30", lastMoment)
    .option("--json", "print JSON");
  return addTerms(addModel(addSession(command)));
}
