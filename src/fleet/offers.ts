// What this host lets other machines do. Every request and letter from one is held to it.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isInside } from "../config/is-inside.ts";
import { existingFolder, projectOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { levelOf } from "../host/session-config.ts";
import { sessionOf } from "../host/targets.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import { exceedsLevel, type PermissionLevel } from "../protocol/extensions.ts";
import type { Chat, Session } from "../store/records.ts";
import type { Membership } from "./membership.ts";

/** To `act` is to message, approve, cancel or change. */
export type Use = "read" | "act";

export class Offers {
  readonly #host: Host;
  readonly #membership: () => Membership;

  constructor(host: Host, membership: () => Membership) {
    this.#host = host;
    this.#membership = membership;
  }

  get level(): PermissionLevel {
    return this.#membership().level;
  }

  get projects(): string[] {
    return this.#membership().offers;
  }

  /** Whether it is one of this host's own, in a project that is offered. */
  covers({ machine, project }: Session): boolean {
    return machine === undefined && this.projects.includes(project);
  }

  allows(chat: Chat, use: Use): boolean {
    return this.#refusal(chat, use) === undefined;
  }

  admit(chat: Chat, use: Use): void {
    const refusal = this.#refusal(chat, use);
    if (refusal) throw refusal;
  }

  admitLevel(level: PermissionLevel): void {
    if (exceedsLevel(level, this.level)) throw this.#aboveLevel(level);
  }

  /** The innermost of the offered projects, by the path's spelling alone. */
  projectAround(path: string): string | undefined {
    return this.projects.toSorted().findLast((project) => isAbsolute(path) && isInside(project, path));
  }

  /** For a new session. Returns the folder's real path. */
  admitFolder(path: string, level: PermissionLevel): string {
    this.admitLevel(level);
    const { name } = this.#membership();
    // Before the disk is looked at, so that the answer does not tell what else exists.
    if (this.projectAround(path)) {
      if (!existsSync(path)) throw refused(`The folder ${path} does not exist on ${name}.`);
      const folder = existingFolder(path);
      if (this.projects.includes(projectOf(folder))) return folder;
    }
    throw refused(
      `The machine ${name} does not offer ${path}. It offers: ${this.projects.join(", ") || "no project"}.`,
    );
  }

  #refusal(chat: Chat, use: Use): ProtocolError | undefined {
    const session = sessionOf(this.#host, chat);
    // A chat may have moved out of its session's project, or stayed behind in it.
    if (!this.covers(session) || !this.covers(this.#host.ledger.session(session.id))) {
      return refused(`The machine ${this.#membership().name} does not offer that session's project to others.`);
    }
    const level = levelOf(session);
    return use === "act" && exceedsLevel(level, this.level) ? this.#aboveLevel(level) : undefined;
  }

  #aboveLevel(level: PermissionLevel): ProtocolError {
    return refused(
      `The machine ${this.#membership().name} lets others work at no level above ${this.level}, and this is at ${level}. ` +
        "Its owner can raise that with `hostler fleet join --level`.",
    );
  }
}

const refused = (message: string): ProtocolError => new ProtocolError(ErrorCode.permissionDenied, message);
