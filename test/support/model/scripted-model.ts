// The model that follows scripts.
import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { findTool, newResults } from "./requests.ts";
import { runFor, streamedWords, takeStep, type Step } from "./script.ts";
import { serveModel, type Failure, type ModelServer } from "./server.ts";
import type { Call, ModelRequest, OfferedTool, Reply, ToolResult } from "./wire.ts";

export interface ScriptedModel extends ModelServer {
  /** The requests that the script in `prompt` has answered so far. */
  requestsFor(prompt: string): ModelRequest[];
  /** The request that starts the script in `prompt`, whether it has come or is yet to. */
  started(prompt: string): Promise<ModelRequest>;
  /** The results that have come back for the tool calls of the script in `prompt`. */
  resultsFor(prompt: string): ToolResult[];
  /** Resolves once a reply has reached the hold. */
  held(name: string): Promise<void>;
  /** May come before the hold is reached. */
  release(name: string): void;
}

const defaultUsage = { input: 100, output: 10 };

export async function startModel(): Promise<ScriptedModel> {
  const reached = new Flags();
  const released = new Flags();
  let callCount = 0;

  async function hold(name: string) {
    reached.raise(name);
    await released.raised(name);
  }

  async function respond(request: ModelRequest): Promise<Reply | Failure> {
    // A request with no tools is the runtime's own business, such as naming the chat, and must not use up a script.
    const run = request.tools.length > 0 ? runFor(request) : undefined;
    if (!run) return { text: ["ok"], calls: [], usage: defaultUsage };
    request.script = run.token;

    let step = takeStep(run, request);
    while (step.hold && Object.keys(step).length === 1) {
      await hold(step.hold);
      step = takeStep(run, request);
    }
    const { status, retryAfterSeconds, resetsAt, think, usage = defaultUsage } = step;
    if (status) return { status, retryAfterSeconds, resetsAt, message: `Scripted failure ${status}` };
    return { think, text: textOfStep(step), calls: callsOfStep(step, request), usage };
  }

  async function* textOfStep(step: Step) {
    if (step.say) yield step.say;
    for (const word of streamedWords(step.stream ?? 0)) {
      yield word;
      if (step.gapMs) await delay(step.gapMs);
    }
    if (step.hold) await hold(step.hold);
    if (step.breaksOff) throw new Error("The script breaks off.");
  }

  function callsOfStep(step: Step, request: ModelRequest): Call[] {
    const wanted = step.tools ?? (step.tool ? [{ tool: step.tool, input: step.input }] : []);
    return wanted.map(({ tool, input = {} }) => {
      const { name, namespace, freeform } = findTool(request, tool) ?? unlistedTool(tool);
      return { id: `call_${request.script}_${callCount++}`, name, namespace, freeform, input };
    });
  }

  const server = await serveModel(respond);
  const isFor = (prompt: string) => (request: ModelRequest) => request.script && prompt.includes(request.script);
  return {
    ...server,
    requestsFor: (prompt) => server.requests.filter(isFor(prompt)),
    started: (prompt) => server.request(isFor(prompt)),
    resultsFor: (prompt) =>
      server.requests
        .filter(isFor(prompt))
        .flatMap((request) => newResults(request).filter(({ callId }) => callId.includes(request.script!))),
    held: (name) => reached.raised(name),
    release: (name) => released.raise(name),
  };
}

/** A runtime may keep a tool behind its tool search, and still let it be called. */
function unlistedTool(fullName: string): OfferedTool {
  const [name, namespace] = fullName.split(".").toReversed();
  return { name: name!, namespace };
}

/** Named events that, once they have happened, stay so. */
class Flags {
  readonly #names = new Set<string>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  raise(name: string) {
    this.#names.add(name);
    this.#changes.emit("change");
  }

  async raised(name: string) {
    while (!this.#names.has(name)) await once(this.#changes, "change");
  }
}
