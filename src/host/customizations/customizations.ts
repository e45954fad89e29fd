import { randomUUID } from "node:crypto";
import type { LoadedItem } from "../../agents/loaded.ts";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { invalid, messageOf } from "../../protocol/errors.ts";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import { sameJson } from "../../protocol/json.ts";
import { reduceCustomizations } from "../../protocol/reducers/customizations.ts";
import { type Customization, hasFlag, type SessionState, Status } from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { Feature } from "../feature.ts";
import { isTrusted } from "../folders.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";
import { atRest, describe, type Entry, idOf, isOff, merge, switchedOff } from "./entries.ts";
import { Inventory } from "./inventory.ts";
import { ProjectCommands } from "./project-commands.ts";
import { applySwitch, type SwitchAction } from "./switches.ts";

const KIND = "customizations";
const KEY = "loaded";

interface Report {
  entries: Entry[];
  /** The project of the conversation that made it, and whether that was trusted. */
  project: string;
  trusted: boolean;
}

/** What each session's runtime has loaded, and the person's switches. Where chats differ, the latest report shows. */
export class Customizations implements Feature {
  readonly #host: Host;
  readonly #projectCommands: ProjectCommands;
  /** One for each open conversation. */
  readonly #inventories = new Map<Inventory, SessionId>();
  /** Stored with a report, since the servers that an earlier host saw running are gone. */
  readonly #hostRun = randomUUID();

  constructor(host: Host) {
    this.#host = host;
    this.#projectCommands = new ProjectCommands(host);
  }

  sessionState({ id }: Session): Partial<SessionState> {
    const report = this.#read(id);
    return report ? { customizations: describe(report.entries) } : {};
  }

  /** For a conversation that is about to open. Close it with that conversation. */
  inventoryFor(chat: Chat, trusted: boolean): Inventory {
    const session = sessionOf(this.#host, chat);
    const { id, project } = session;
    const leftOut = switchedOff(this.#read(id)?.entries ?? []);
    const inventory: Inventory = new Inventory(this.#host, chat.id, leftOut, {
      listed: (items) => {
        if (!leftOut) this.#projectCommands.remember(session, items);
        this.#write(id, { entries: merge(this.#read(id)?.entries ?? [], items, leftOut), project, trusted });
      },
      closed: () => {
        this.#inventories.delete(inventory);
        const [other] = this.#inventoriesOf(id);
        if (other) other.refresh();
        else this.#update(id, atRest);
      },
    });
    this.#inventories.set(inventory, id);
    return inventory;
  }

  async afterTurn(chat: ChatId): Promise<void> {
    for (const inventory of this.#inventories.keys()) if (inventory.chatId === chat) inventory.refresh();
  }

  /** What the chat's runtime has reported and is switched on, or else what it is likely to load. Never rejects. */
  async available(chat: Chat): Promise<LoadedItem[]> {
    const session = sessionOf(this.#host, chat);
    const report = this.#read(chat.sessionId);
    if (report?.project !== session.project) return this.#projectCommands.list(session);
    return report.entries.filter((entry) => !isOff(entry));
  }

  /** Runs in a transaction. */
  dispatch(session: Session, action: SwitchAction, origin: ActionOrigin): void {
    const host = this.#host;
    const report = this.#read(session.id) ?? { entries: [], project: session.project, trusted: false };
    const trust = { now: isTrusted(host, report.project), whenListed: report.trusted };
    const { before, after } = applySwitch(report.entries, action, trust);
    const isStart = after.kind === "mcpServer" && after.state === "starting";
    if (isStart && hasFlag(session.state, Status.isArchived)) {
      throw invalid("The session is archived. Restore it before starting a server.");
    }
    host.ledger.publish({ channel: session.uri, action, origin });
    const entries = report.entries.map((entry) => (entry === before ? after : entry));
    this.#write(session.id, { ...report, entries }, reduceCustomizations(describe(report.entries), action));
    if (isStart || isOff(before) !== isOff(after)) host.ledger.afterCommit(() => this.#carryOut(session, after));
  }

  async close(): Promise<void> {
    this.#projectCommands.close();
  }

  #carryOut(session: Session, entry: Entry): void {
    const { runners } = this.#host;
    const isServer = entry.kind === "mcpServer";
    const inventories = this.#inventoriesOf(session.id);
    const steps = inventories.map((inventory) => {
      if (isServer && inventory.canSwitch(entry.name)) return inventory.setMcpServer(entry.name, !isOff(entry));
      inventory.isOutdated = true;
      inventory.refresh();
      // A skill matters only to the next turn, which reopens the conversation by itself.
      return isServer ? runners.connect(inventory.chatId) : Promise.resolve();
    });
    if (isServer && !isOff(entry) && inventories.length === 0) steps.push(runners.connect(session.defaultChat));
    Promise.all(steps).catch((error: unknown) => {
      const failed = { state: "error" as const, error: messageOf(error) };
      this.#host.ledger.guarded(() =>
        this.#update(session.id, (each) => (idOf(each) === idOf(entry) ? { ...each, ...failed } : each)),
      );
    });
  }

  #inventoriesOf(session: SessionId): Inventory[] {
    return [...this.#inventories].flatMap(([inventory, owner]) => (owner === session ? inventory : []));
  }

  #read(session: SessionId): Report | undefined {
    const stored = this.#host.store.documents<Report & { hostRun: string }>(KIND).get(session, KEY);
    return !stored || stored.hostRun === this.#hostRun ? stored : { ...stored, entries: stored.entries.map(atRest) };
  }

  #update(session: SessionId, change: (entry: Entry) => Entry): void {
    const report = this.#read(session);
    if (report) this.#write(session, { ...report, entries: report.entries.map(change) });
  }

  /** `shown` is what clients have, if an echo has just changed that. */
  #write(id: SessionId, report: Report, shown?: Customization[]): void {
    const { ledger, store } = this.#host;
    const session = ledger.findSession(id);
    const earlier = this.#read(id);
    if (!session || (!shown && sameJson(earlier, { ...report, hostRun: this.#hostRun }))) return;
    const customizations = describe(report.entries);
    ledger.transact(() => {
      store.documents(KIND).set(id, KEY, { ...report, hostRun: this.#hostRun });
      if (sameJson(shown ?? (earlier && describe(earlier.entries)), customizations)) return;
      ledger.publish({ channel: session.uri, action: { type: "session/customizationsChanged", customizations } });
    });
  }
}
