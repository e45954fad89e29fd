import { randomUUID } from "node:crypto";
import * as z from "zod";
import { addChat } from "../host/chats.ts";
import { handOff } from "../host/delegation/hand-off.ts";
import { guardCreation } from "../host/delegation/limits.ts";
import { levelOf } from "../host/session-config.ts";
import { linkTo, refuseOutside, refuseRemote, resolveTarget, sessionOf } from "../host/targets.ts";
import { headline } from "../host/text.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import { chatUri } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";
import { chooseForChild, modelFields, providerOf } from "./child-model.ts";
import { describeWork } from "./describe.ts";
import { handOffFields, messageText, target, title } from "./input.ts";
import { defineTool, type Plan, type ToolContext } from "./tool.ts";
import { followWait, waitAfter } from "./waiting.ts";

const OTHER_AGENT = "To use another agent, call create_session, with no relationship.";

const chatInput = z.strictObject({
  prompt: messageText,
  session: target.optional().describe("The session that gets the chat. The default is this one."),
  title: title.optional(),
  ...modelFields,
  ...handOffFields,
});

export const createChat = defineTool({
  name: "create_chat",
  title: "Create a chat",
  description:
    "Start a new chat in a session and give it work. It has that session's agent, folder and permission level, and " +
    "sees nothing of this conversation. You get a notice with its final text when it finishes, or at once with wait.",
  input: chatInput,
  actsOnce: true,
  plan: (context, input) =>
    planChat(
      context,
      input,
      input.session === undefined ? context.caller() : resolveTarget(context.host, input.session),
    ),
  follow: followWait,
});

/** `sibling` is any chat of the session that gets the new one. */
export async function planChat(
  { host, caller }: ToolContext,
  input: z.infer<typeof chatInput>,
  sibling: Chat,
): Promise<Plan> {
  if (sibling.outside && sibling.id === caller().id) {
    throw invalid(
      "An outside caller's session takes no chats. Name another session, or call create_session with no relationship.",
    );
  }
  refuseOutside(sibling);
  refuseRemote(sibling, "Send it a message, or call create_session with that machine.");
  const { agent } = sessionOf(host, sibling);
  if ((providerOf(input) ?? agent) !== agent) throw invalid(`That session's chats run on ${agent}. ${OTHER_AGENT}`);
  const { model } = await chooseForChild(host, caller(), input, agent).catch((error: unknown) => {
    throw error instanceof ProtocolError ? invalid(`${error.message} ${OTHER_AGENT}`) : error;
  });
  return {
    guard() {
      guardCreation(host, caller(), agent);
      const session = sessionOf(host, sibling);
      return {
        intents: [{ kind: "createChat", target: sibling }],
        title: `Start a chat in ${JSON.stringify(session.state.title)}?`,
        details: `${describeWork({ agent, model: model?.id, cwd: session.cwd, level: levelOf(session) })}\nPrompt:\n${input.prompt}`,
      };
    },
    act() {
      const uri = chatUri(randomUUID());
      const child = addChat(host, {
        uri,
        sessionId: sibling.sessionId,
        title: input.title ?? headline(input.prompt),
        parent: caller(),
        beside: host.ledger.chat(sibling.id),
      });
      handOff(host, caller(), child, { text: input.prompt, model, isFirst: true, notify: input.notify ?? true });
      return { sentence: `Created a ${agent} chat: ${linkTo(host, child)}`, wait: waitAfter(input, child.id) };
    },
  };
}
