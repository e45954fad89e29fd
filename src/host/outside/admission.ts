// An outside caller is a session that no runtime serves, with one task for its whole life and a token that names it.
import { randomUUID } from "node:crypto";
import { digestOf, newSecret } from "../../config/secrets.ts";
import { type AgentId, type ChatId, sessionUri } from "../../protocol/identity.ts";
import type { Admission, AdmissionParams } from "../../protocol/requests/outside.ts";
import type { Chat } from "../../store/records.ts";
import { createTask, joinTask } from "../delegation/tasks.ts";
import { existingFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { listSession } from "../labels.ts";
import { createSession } from "../sessions.ts";
import { sessionOf } from "../targets.ts";

/** What lists show as its agent. It is in no catalog, so nobody can pick it. */
const OUTSIDE = "outside" as AgentId;
const TOKEN = /^([\da-f-]{36})\.[\da-f]+$/;

export function admitCaller(host: Host, { name, folder, level, terms, lasting }: AdmissionParams): Admission {
  const cwd = existingFolder(folder);
  return host.ledger.transactDurably(() => {
    const config = { permissionLevel: level };
    const uri = sessionUri(randomUUID());
    const chat = createSession(host, { uri, agent: OUTSIDE, cwd, config, title: name, isOutside: true });
    const token = `${chat.id}.${newSecret()}`;
    const { task } = createTask(host, chat, terms);
    joinTask(host, task, chat.id);
    host.ledger.updateChat(chat.id, { outside: { task, tokenDigest: digestOf(token) } });
    // Any other is listed by its first call: an editor starts its servers whether or not they get used.
    if (lasting) listSession(host, chat.sessionId);
    return { session: sessionOf(host, chat).uri, token };
  });
}

/** The token starts with its chat's id, so it needs no table, and ends with the session. */
export function callerWith(host: Host, token: string): Chat | undefined {
  const id = TOKEN.exec(token)?.[1];
  const chat = id === undefined ? undefined : host.ledger.findChat(id as ChatId);
  return chat?.outside?.tokenDigest === digestOf(token) ? chat : undefined;
}
