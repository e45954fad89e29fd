import type { CopilotSession, MessageOptions } from "@github/copilot-sdk";
import type { Prompt } from "../agent.ts";

const SLASH_COMMAND = /^\/(\S+)\s*(.*)$/s;

/** The runtime acts on nothing in a message's text, so a literal prompt needs no escaping. */
export async function messageOptions(session: CopilotSession, prompt: Prompt): Promise<MessageOptions> {
  return {
    prompt: prompt.literal ? prompt.text : await expandCommand(session, prompt.text),
    attachments: prompt.images.map(({ mediaType, base64 }) => ({ type: "blob", mimeType: mediaType, data: base64 })),
  };
}

/** Skills and command files only: the built-in commands change permissions and models behind the host's back. */
async function expandCommand(session: CopilotSession, text: string): Promise<string> {
  const [, typed, input] = SLASH_COMMAND.exec(text) ?? [];
  if (!typed) return text;
  const [{ commands }, { skills }] = await Promise.all([
    session.rpc.commands.list({ includeBuiltins: true }),
    session.rpc.skills.list(),
  ]);
  // A plugin's skill has a longer name as a command.
  const name = skills.find((skill) => skill.name === typed)?.commandName ?? typed;
  if (commands.find((command) => command.name === name)?.kind !== "skill") return text;
  const result = await session.rpc.commands.invoke({ name, input });
  return result.kind === "agent-prompt" ? result.prompt : text;
}
