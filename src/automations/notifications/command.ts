// Hands a notification to a program: as JSON on its input and in variables, never on its command line.
import { expandHome, homeFolder } from "../../host/folders.ts";
import type { Host } from "../../host/host.ts";
import type { Notification } from "../../store/notifications.ts";
import type { SendFailure } from "./send.ts";

export async function runCommand(
  host: Host,
  [program = "", ...args]: string[],
  notification: Notification,
  signal: AbortSignal,
): Promise<SendFailure | undefined> {
  const { event, title, message, task = "", session = "" } = notification;
  const env = {
    ...host.options.notificationEnv,
    HOSTLER_EVENT: event,
    HOSTLER_TITLE: title,
    HOSTLER_MESSAGE: message,
    HOSTLER_TASK: task,
    HOSTLER_SESSION: session,
  };
  const cannotStart = {
    problem: `"${program}" could not be started. Check that it is an executable program, with each argument an item of its own.`,
    isFinal: true,
  };
  try {
    const { child, exited } = host.options.supervisor.spawn(expandHome(host, program), args, {
      cwd: homeFolder(host),
      env,
      signal,
    });
    child.stdout.resume();
    child.stdin.end(`${JSON.stringify(notification)}\n`);
    const { kind, message: report } = await exited;
    if (kind !== "crashed") return cannotStart;
    if (child.exitCode === 0) return undefined;
    // What it printed may quote a secret or the notification, so only the person who tests it is shown that.
    return { problem: event === "test" ? report : `The command ended with ${child.exitCode ?? child.signalCode}.` };
  } catch {
    return cannotStart; // the system refused even to try
  }
}
