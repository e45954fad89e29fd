// One process serves many of Copilot's chats, so a chat's own variables reach its commands by a script that they source.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CopilotSession } from "@github/copilot-sdk";
import type { ConversationContext } from "../agent.ts";

const SCRIPT =
  process.platform === "win32"
    ? ({
        shell: "powershell",
        file: "env.ps1",
        set: (name: string, value: string) => `$env:${name} = '${value}'`,
      } as const)
    : ({ shell: "bash", file: "env.sh", set: (name: string, value: string) => `export ${name}='${value}'` } as const);

/** The values are the host's own token and URL, which hold no quote. Returns the function that removes the script. */
export async function setShellEnvironment(
  session: CopilotSession,
  { credential: { env }, signal }: ConversationContext,
): Promise<() => Promise<void>> {
  // Only its owner can enter this folder.
  const folder = await mkdtemp(join(tmpdir(), "hostler-shell-"));
  const remove = () =>
    rm(folder, { recursive: true, force: true }).catch(() => {
      // Its token ends with the conversation, so a script that stays does no harm.
    });
  signal.addEventListener("abort", () => void remove());
  try {
    const path = join(folder, SCRIPT.file);
    await writeFile(
      path,
      // The runtime's own variable would let a `copilot` that a command starts do anything unasked.
      Object.entries({ ...env, COPILOT_ALLOW_ALL: "false" }).map(([name, value]) => `${SCRIPT.set(name, value)}\n`),
    );
    await session.rpc.options.update({ shell: { initScripts: [{ shell: SCRIPT.shell, path }] } });
    return remove;
  } catch (error) {
    await remove();
    throw error;
  }
}
