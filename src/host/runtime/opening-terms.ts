import { statSync } from "node:fs";
import type { Agent, TurnSettings } from "../../agents/agent.ts";
import type { Session } from "../../store/records.ts";
import { isTrusted } from "../folders.ts";
import type { Host } from "../host.ts";

/** A process stays in a folder that has been deleted, even when another takes its name. */
const identityOf = (folder: string): string => `${statSync(folder, { throwIfNoEntry: false })?.ino} ${folder}`;

/** What is fixed when a conversation opens. A turn that needs any of it changed needs another conversation. */
export class OpeningTerms {
  readonly agent: Agent;
  readonly trusted: boolean;
  readonly token: string | undefined;
  readonly #host: Host;
  readonly #settings: TurnSettings;
  readonly #folder: string;

  constructor(host: Host, session: Session, settings: TurnSettings) {
    this.agent = host.catalog.agent(session.agent);
    this.trusted = isTrusted(host, session.project);
    this.token = host.pushedTokens.tokenFor(session.agent, settings.model);
    this.#host = host;
    this.#settings = settings;
    this.#folder = identityOf(session.cwd);
  }

  suit(session: Session, settings: TurnSettings, hasHadTurn: boolean): boolean {
    const wanted = new OpeningTerms(this.#host, session, settings);
    const byDefault = this.#host.catalog.models(session.agent)?.find(({ isDefault }) => isDefault);
    const [before, now] = [this.#settings.model ?? byDefault, settings.model ?? byDefault];
    return (
      wanted.agent === this.agent &&
      wanted.trusted === this.trusted &&
      wanted.token === this.token &&
      wanted.#folder === this.#folder &&
      before?.transport === now?.transport &&
      // A runtime sets a conversation up for its first model and level, so one opened on a wrong guess is not used.
      (hasHadTurn || (before?.id === now?.id && settings.level === this.#settings.level))
    );
  }
}
