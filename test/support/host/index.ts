import { onTestFailed, onTestFinished } from "vitest";
import { TestHost, type HostOptions } from "./host.ts";

export { TestChat, toolCalls, type PendingCall, type SendOptions } from "./chat.ts";
export { Command } from "./command.ts";
export { TestHost, type ChatOptions, type HostOptions } from "./host.ts";
export { Sandbox, writeFile } from "./sandbox.ts";

/** A host that lasts as long as the running test. */
export async function hostForTest(options?: HostOptions): Promise<TestHost> {
  const host = await TestHost.start(options);
  onTestFinished(() => host.close());
  onTestFailed(() => console.error(host.process.stderr));
  return host;
}
