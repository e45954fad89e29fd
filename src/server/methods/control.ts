// Hostler's own methods for its agents, its tasks and the host itself.
import { agentIdOf } from "../../agents/agent-id.ts";
import { selectionId } from "../../agents/models/resolve.ts";
import { resolveDamaged } from "../../host/damage.ts";
import { extendTask, stopBranch, stopTask } from "../../host/delegation/control.ts";
import { describeTask, resolveTask } from "../../host/delegation/task-view.ts";
import { existingFolder, isTrusted, projectOf, setTrusted } from "../../host/folders.ts";
import { release } from "../../host/inbox.ts";
import { resolveNamed } from "../../host/named-targets.ts";
import { isDefaultChat, sessionOf } from "../../host/targets.ts";
import { DamagedRecord } from "../../store/faults.ts";
import type { Handlers } from "./handlers.ts";

type ControlMethod =
  `x-hostler/${"status" | "stop" | "agents" | "installAgent" | "resolveModel" | "resolveTarget" | "trust" | "resumeInbox" | "task" | "stopTask" | "extendTask"}`;

export const CONTROL_HANDLERS: Handlers<ControlMethod> = {
  "x-hostler/status": (_, { status }) => status(),
  "x-hostler/stop"(_, { stop }) {
    setImmediate(stop); // after the answer
    return null;
  },
  async "x-hostler/agents"({ provider, check }, { host: { catalog, options }, installer }) {
    if (check) installer.admitInstalled();
    const ids = provider === undefined ? catalog.ids() : [agentIdOf(provider)];
    if (check) await Promise.all(ids.map((id) => catalog.check(id)));
    return {
      agents: ids.map((id) => catalog.status(id)),
      defaultAgent: options.defaultAgent(),
      installable: installer.offers(),
    };
  },
  "x-hostler/installAgent": ({ provider }, { installer }) => installer.install(provider),
  async "x-hostler/resolveModel"({ model, provider }, { host }) {
    const found = await host.catalog.resolve(model, { only: provider === undefined ? undefined : agentIdOf(provider) });
    return { provider: found.agent, id: selectionId(found) };
  },
  "x-hostler/resolveTarget"({ target }, { host }) {
    try {
      const chat = resolveNamed(host, target);
      return { session: sessionOf(host, chat).uri, chat: chat.uri, isDefaultChat: isDefaultChat(host, chat) };
    } catch (error) {
      // It cannot be opened, but it can be deleted.
      const damaged = error instanceof DamagedRecord && resolveDamaged(host, target);
      if (!damaged) throw error;
      return damaged;
    }
  },
  "x-hostler/trust"({ folder, trusted }, { host }) {
    const project = projectOf(existingFolder(folder));
    if (trusted !== undefined) host.ledger.transactDurably(() => setTrusted(host, project, trusted));
    return { folder: project, trusted: isTrusted(host, project) };
  },
  "x-hostler/resumeInbox"({ target }, { host }) {
    const chat = resolveNamed(host, target);
    host.ledger.transactDurably(() => {
      release(host, chat.id);
      host.outside.resume(chat);
    });
    return null;
  },
  "x-hostler/task": ({ target }, { host }) => describeTask(host, resolveTask(host, target)),
  "x-hostler/stopTask"({ target, branch }, { host }) {
    const task = resolveTask(host, target);
    host.ledger.transactDurably(() => {
      if (branch === undefined) stopTask(host, task);
      else stopBranch(host, task, resolveNamed(host, branch).id);
    });
    return describeTask(host, task);
  },
  "x-hostler/extendTask"({ target, limits, allowDelegation, grantLevel }, { host }) {
    const task = resolveTask(host, target);
    host.ledger.transactDurably(() => extendTask(host, task, { limits, allowDelegation, grantLevel }));
    return describeTask(host, task);
  },
};
