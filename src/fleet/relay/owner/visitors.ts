// Serves each other machine as one client, which the offers bound.
import { dispatch } from "../../../host/dispatch/dispatch.ts";
import { Lanes } from "../../../host/lanes.ts";
import { ErrorCode, ProtocolError } from "../../../protocol/errors.ts";
import type { TaskId } from "../../../protocol/identity.ts";
import { fieldsOf, textField } from "../../../protocol/json.ts";
import type { ResultOf } from "../../../protocol/messages.ts";
import { parseParams } from "../../../protocol/schemas/index.ts";
import { type Kind, unreachable } from "../../carrier/live.ts";
import type { Fleet } from "../../fleet.ts";
import { behind } from "../channels.ts";
import { remember } from "../recent.ts";
import type { Extension, Switchboard } from "../switchboard.ts";
import * as wire from "../wire.ts";
import { admitAction } from "./actions.ts";
import { admitChannel } from "./admission.ts";
import { concealed } from "./concealment.ts";
import { isOfPrivateChat, withoutPrivatePeers } from "./peers.ts";
import { answerRequest, type Visit } from "./requests.ts";

const MAX_WATCHED_TASKS = 1000;
const MAX_BACKLOG = 2000;

interface Visitor {
  machine: string;
  epoch: string;
  /** Absent once the epoch has ended. */
  extension?: Extension;
  watched: Map<TaskId, true>;
  backlog: number;
}

export class Visitors {
  readonly #fleet: Fleet;
  readonly #switchboard: Switchboard;
  readonly #byMachine = new Map<string, Visitor>();
  /** By machine, so that its actions are applied in order, as a connection's are. */
  readonly #lanes = new Lanes();

  constructor(fleet: Fleet, switchboard: Switchboard) {
    this.#fleet = fleet;
    this.#switchboard = switchboard;
    const { live, presence } = fleet.carrier;
    live.hear(wire.FOLLOW, ({ epoch, channel, params, since }, from) => {
      const visitor = this.#visitor(from, epoch);
      const outcome = concealed(fleet, from, this.#follow(visitor, channel, params, since));
      this.#tell(visitor, wire.FOLLOWED, { epoch, channel, outcome });
    });
    live.hear(wire.UNFOLLOW, ({ epoch, channel }, from) => this.#visitor(from, epoch).extension?.unsubscribe(channel));
    live.hear(wire.DISPATCH, (body, from) => this.#dispatch(this.#visitor(from, body.epoch), body));
    live.answer(wire.REQUEST, async ({ epoch, clientName, method, params }, from) =>
      concealed(fleet, from, await answerRequest(this.#visit(this.#visitor(from, epoch), clientName), method, params)),
    );
    presence.onChange((machine, isReachable) => {
      const visitor = this.#byMachine.get(machine);
      if (visitor && isReachable) live.tell(machine, wire.ENDED, visitor.epoch);
      else if (visitor) end(visitor);
    });
  }

  /** Call it in the transaction that changed it. */
  taskChanged(task: TaskId): void {
    for (const visitor of this.#byMachine.values()) {
      if (!visitor.watched.has(task)) continue;
      this.#fleet.host.ledger.afterCommit(() => this.#tell(visitor, wire.TASK_CHANGED, task));
    }
  }

  close(): void {
    for (const visitor of this.#byMachine.values()) end(visitor);
  }

  #visitor(machine: string, epoch: string): Visitor {
    const old = this.#byMachine.get(machine);
    if (old?.epoch === epoch) return old;
    if (old) end(old);
    const visitor: Visitor = { machine, epoch, watched: new Map(), backlog: 0 };
    visitor.extension = this.#switchboard.connect(wire.clientIdOf(machine), (frame) =>
      this.#fleet.host.ledger.guarded(() => this.#push(visitor, JSON.parse(frame.toString()).params)),
    );
    this.#byMachine.set(machine, visitor);
    return visitor;
  }

  /** A session may leave the offers while it is being followed. */
  #push(visitor: Visitor, envelope: wire.WireEnvelope): void {
    const { host, offers } = this.#fleet;
    const chat = behind(host, envelope.channel)?.chat;
    const isOwed = envelope.origin?.clientId === wire.clientIdOf(visitor.machine);
    if (isOwed || (chat && offers.allows(chat, "read") && !isOfPrivateChat(this.#fleet, envelope))) {
      const action = concealed(this.#fleet, visitor.machine, envelope.action);
      this.#tell(visitor, wire.ACTION, { epoch: visitor.epoch, envelope: { ...envelope, action } });
    }
  }

  #follow({ extension }: Visitor, channel: string, params: object, since: number | undefined): wire.Followed {
    try {
      if (!extension) throw unreachable(this.#fleet.machine);
      admitChannel(this.#fleet, channel, "read");
      const { state, fromSeq } = extension.subscribe(channel, parseParams("subscribe", { ...params, channel }));
      const missed = since === undefined ? undefined : extension.missed(channel, since);
      const envelopes = missed?.map((each) => ({ ...each, action: fieldsOf(each.action) }));
      if (envelopes?.every((each) => !isOfPrivateChat(this.#fleet, each))) return { missed: envelopes, fromSeq };
      return { state: withoutPrivatePeers(this.#fleet, fieldsOf(state)), fromSeq };
    } catch (error) {
      const { code, message } = this.#explain(error);
      return { code, message };
    }
  }

  async #dispatch(visitor: Visitor, body: wire.Dispatch): Promise<void> {
    const { host } = this.#fleet;
    const { channel, clientSeq } = body;
    const client = { clientId: wire.clientIdOf(visitor.machine), name: body.clientName };
    try {
      if (++visitor.backlog > MAX_BACKLOG) throw new ProtocolError(ErrorCode.conflict, "Too many actions are waiting.");
      await this.#lanes.run(visitor.machine, async () => {
        if (!visitor.extension) return;
        await dispatch(host, client, { channel, clientSeq, action: admitAction(this.#fleet, body) });
      });
    } catch (error) {
      const rejection = {
        origin: { clientId: client.clientId, clientSeq },
        rejectionReason: this.#explain(error).message,
      };
      this.#push(visitor, { ...rejection, channel, action: { type: textField(body.action, "type") }, serverSeq: 0 });
    } finally {
      visitor.backlog--;
    }
  }

  #visit({ extension, watched }: Visitor, clientName: string | undefined): Visit {
    if (!extension) throw unreachable(this.#fleet.machine);
    return {
      fleet: this.#fleet,
      clientName,
      serve: async (method, params) => (await extension.request(clientName, method, params)) as ResultOf<typeof method>,
      watch: (task) => remember(watched, MAX_WATCHED_TASKS, task, true),
    };
  }

  #tell<Body>({ machine, extension }: Visitor, kind: Kind<Body>, body: Body): void {
    if (extension) this.#fleet.carrier.live.tell(machine, kind, body);
  }

  #explain(error: unknown): ProtocolError {
    if (error instanceof ProtocolError) return error;
    this.#fleet.host.log.error({ err: error }, "another machine could not be served");
    return new ProtocolError(ErrorCode.internal, `It failed on ${this.#fleet.machine}, whose log says why.`);
  }
}

function end(visitor: Visitor): void {
  visitor.extension?.close();
  visitor.extension = undefined;
  visitor.watched.clear();
}
