// Which machine answers for a task: the one where it began, if that lets others see it.
import { resolveNamed } from "../../host/named-targets.ts";
import type { AnswerHere } from "../../host/relay-route.ts";
import { SHORTEST_PREFIX } from "../../host/targets.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { fieldsOf, textField } from "../../protocol/json.ts";
import type { Chat, Task } from "../../store/records.ts";
import { unreachable } from "../carrier/live.ts";
import type { Fleet } from "../fleet.ts";
import type { Epochs } from "./epochs.ts";
import { remember } from "./recent.ts";
import { TASK_CHANGED } from "./wire.ts";

const MAX_REMEMBERED = 1000;
const TASK_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export class RemoteTasks {
  readonly #fleet: Fleet;
  readonly #epochs: Epochs;
  /** The machines of the tasks that clients have asked about. */
  readonly #machines = new Map<string, string>();

  constructor(fleet: Fleet, epochs: Epochs) {
    this.#fleet = fleet;
    this.#epochs = epochs;
    fleet.carrier.live.hear(TASK_CHANGED, (task, from) => this.#machines.get(task) === from && this.#announce(task));
    // Asking again also has the owner watch it again.
    epochs.onChange((machine, isReachable) => {
      for (const [task, owner] of this.#machines) if (isReachable && owner === machine) this.#announce(task);
    });
  }

  /** Absent if the task is this host's to answer for. */
  forward(method: string, params: unknown, here: AnswerHere): Promise<unknown> | undefined {
    const target = textField(params, "target");
    const ask = (machine: string, task: string) => {
      remember(this.#machines, MAX_REMEMBERED, task, machine);
      return this.#epochs.request(machine, method, { ...fieldsOf(params), target: task });
    };
    const answerHere = (task: string) => here({ ...fieldsOf(params), target: task });
    // A person can stop what runs on their own machine, though the home is away or refuses them.
    const askHome = (home: string, task: string) =>
      method === "x-hostler/stopTask" ? ask(home, task).catch(() => answerHere(task)) : ask(home, task);
    const known = this.#known(target);
    if (known) {
      const home = this.#homeOf(known);
      return home === undefined ? undefined : askHome(home, known.id);
    }
    const chat = findTarget(this.#fleet, target);
    if (chat ? chat.machine === undefined : !TASK_ID.test(target)) return undefined;
    return this.#locate(target, chat).then(({ machine, task }) => {
      const own = this.#known(task);
      if (!own) return ask(machine, task);
      const home = this.#homeOf(own);
      return home === undefined ? answerHere(task) : askHome(home, task);
    });
  }

  #known(spelling: string): Task | undefined {
    if (spelling.length < SHORTEST_PREFIX) return undefined;
    const [task, other] = this.#fleet.host.store.tasks.withIdPrefix(spelling.toLowerCase(), 2);
    return other ? undefined : task;
  }

  #homeOf({ root }: Task): string | undefined {
    const { ledger } = this.#fleet.host;
    const chat = ledger.findChat(root);
    return chat && ledger.session(chat.sessionId).listed ? chat.machine : undefined;
  }

  /** `chat` is the stand-in that the target names. Without one, it is a task's id. */
  async #locate(target: string, chat: Chat | undefined): Promise<{ machine: string; task: string }> {
    const askFor = async (machine: string, named: string) => {
      const task = textField(await this.#epochs.request(machine, "x-hostler/task", { target: named }), "id");
      return { machine, task };
    };
    if (chat?.machine) return askFor(chat.machine, chat.uri);
    const machine = this.#machines.get(target);
    if (machine) return { machine, task: target };
    return Promise.any(this.#epochs.reachable().map((each) => askFor(each, target))).catch(() => {
      const away = [...this.#fleet.directory.cards.keys()].find((each) => this.#epochs.of(each) === undefined);
      if (away) throw unreachable(away);
      throw new ProtocolError(ErrorCode.sessionNotFound, `There is no task, session or chat "${target}".`);
    });
  }

  #announce(task: string): void {
    this.#fleet.host.ledger.notify({ method: "x-hostler/taskChanged", params: { task } });
  }
}

/** A target that names nothing is left for this host's own handler to refuse. */
export function findTarget({ host }: Fleet, target: string): Chat | undefined {
  try {
    return resolveNamed(host, target);
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}
