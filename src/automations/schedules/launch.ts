// From a schedule's definition to a session with a task of its own.
import { randomUUID } from "node:crypto";
import { agentIdOf } from "../../agents/agent-id.ts";
import { checkBase, placementOf } from "../../host/config-choices.ts";
import { createTask, refuseUnenforceableCost } from "../../host/delegation/tasks.ts";
import { acceptContent } from "../../host/dispatch/person-message.ts";
import type { Host } from "../../host/host.ts";
import { deliver } from "../../host/inbox.ts";
import { resolveChoiceIn } from "../../host/models.ts";
import { checkAttachment } from "../../host/runtime/attachments.ts";
import { asChosen, configValues, firstMove } from "../../host/session-config.ts";
import { createSession, type NewSession } from "../../host/sessions.ts";
import type { AutomationDefinition } from "../../protocol/automations.ts";
import { invalid } from "../../protocol/errors.ts";
import { Meta, type TaskTerms } from "../../protocol/extensions.ts";
import { sessionUri } from "../../protocol/identity.ts";
import { textField } from "../../protocol/json.ts";
import { ANY_MACHINE } from "../../protocol/machines.ts";
import { parseTaskTerms } from "../../protocol/schemas/index.ts";
import type { JsonObject, Message } from "../../protocol/state.ts";
import type { AutomationRun } from "../../store/automations.ts";

/** A run's message is the person's own, sent for them. */
const CLIENT = { clientId: "schedule", name: "schedule" };

export interface Launch {
  session: Omit<NewSession, "uri">;
  message: Message;
  terms: TaskTerms;
}

/** Changes nothing. It is done when a schedule is saved and again for each run, since agents and folders come and go. */
export async function planLaunch(host: Host, { title, message, session }: AutomationDefinition): Promise<Launch> {
  if (message.origin.kind !== "automation") {
    throw invalid(`A schedule's message has the origin "automation", not "${message.origin.kind}".`);
  }
  if (!message.text.trim()) throw invalid("A schedule's prompt is empty.");
  for (const attachment of message.attachments ?? []) checkAttachment(host, attachment);
  const agent = session.provider === undefined ? host.options.defaultAgent() : agentIdOf(session.provider);
  host.catalog.agent(agent);
  const terms = parseTaskTerms(message._meta?.[Meta.terms] ?? {});
  refuseUnenforceableCost(host, { ...host.limits, ...terms.limits }, agent);

  const config = asChosen(undefined, session.config);
  refuseOtherMachine(host, config);
  const placement = placementOf(host, CLIENT, session.workingDirectories?.[0], config);
  firstMove(host, placement, config);
  const { branch } = configValues(placement, config);
  if (branch) await checkBase(host, placement, branch);

  const choice = message.model ?? session.model;
  const model = choice && (await resolveChoiceIn(host, { agent }, choice));
  return {
    session: { agent, ...placement, config, title },
    message: { ...message, model, agent: message.agent ?? session.agent },
    terms,
  };
}

/** Returns the new session's URI. */
export function launch(host: Host, { session, message, terms }: Launch, { id, state }: AutomationRun): string {
  const uri = sessionUri(randomUUID());
  const origin = { kind: "automation" as const, automation: state.automation, run: state.resource };
  const chat = createSession(host, { ...session, uri, origin });
  deliver(host, {
    chatId: chat.id,
    kind: "queued",
    message: acceptContent(host, chat, message),
    sender: { kind: "person", client: CLIENT.name },
    cause: createTask(host, chat, terms, id),
  });
  return uri;
}

/** Work that was meant for another machine must not start here. */
function refuseOtherMachine({ fleet }: Host, config: JsonObject | undefined): void {
  const machine = textField(config, "machine") || ANY_MACHINE;
  if (!textField(config, "project") && (machine === ANY_MACHINE || fleet?.answersTo(machine))) return;
  throw invalid("A schedule runs on the host that holds it. Add it on the machine where it is to run.");
}
