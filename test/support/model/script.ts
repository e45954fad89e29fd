// Scripts: prompts that say how the model is to answer them.
import { randomBytes } from "node:crypto";
import { newPrompt, newResults } from "./requests.ts";
import type { ModelRequest, Usage } from "./wire.ts";

/** One reply. Its members combine, and are sent in this order. */
export interface Step {
  /** Fails the request. A retry gets the next step or, if there is none, this one again. */
  status?: number;
  retryAfterSeconds?: number;
  /** With a status of 429, makes it a plan's usage limit, which resets at this many seconds since 1970. */
  resetsAt?: number;
  think?: string;
  say?: string;
  /** Sends that many numbered words; see `streamedText`. */
  stream?: number;
  gapMs?: number;
  /** Stalls until `model.release(name)`. On its own, it then goes on to the next step. */
  hold?: string;
  /** Drops the connection after the text and any hold. A retry gets the next step. */
  breaksOff?: boolean;
  tool?: string;
  /** A string for a freeform tool. */
  input?: unknown;
  /** Calls made in parallel. */
  tools?: { tool: string; input?: unknown }[];
  usage?: Usage;
}

export type StepSource = Step | ((request: ModelRequest) => Step);

export interface Run {
  token: string;
  steps: StepSource[];
  started: boolean;
  /** The step that the last request got, if that was a failure. */
  failure?: StepSource;
}

const runs = new Map<string, Run>();

/**
 * Returns an opaque word that, anywhere in a prompt, makes the model take these steps: one for each request, then
 * `RESULT <last tool output>`. Being a word, it survives nesting and labelling. It runs once, so quoting it later (in
 * a title, a notice or a retold history) does nothing. A prompt with no script is answered "ok".
 */
export function script(...steps: (StepSource | StepSource[])[]): string {
  const token = `script${randomBytes(6).toString("hex")}`;
  runs.set(token, { token, steps: steps.flat(), started: false });
  return token;
}

/** The script that `request` starts, retries or goes on with. */
export function runFor(request: ModelRequest): Run | undefined {
  const prompted = runsNamedIn(newPrompt(request));
  const fresh = prompted.findLast((run) => !run.started);
  for (const run of prompted) run.started = true;
  // The id of every scripted tool call holds its script's token.
  const called = newResults(request).flatMap(({ callId }) => runsNamedIn(callId));
  return fresh ?? called.at(-1) ?? prompted.findLast((run) => run.failure);
}

export function takeStep(run: Run, request: ModelRequest): Step {
  const source = run.steps.shift() ?? run.failure ?? closingStep;
  const step = typeof source === "function" ? source(request) : source;
  run.failure = step.status || step.breaksOff ? source : undefined;
  return step;
}

export function streamedWords(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `w${index} `);
}

export function streamedText(count: number): string {
  return streamedWords(count).join("");
}

function closingStep(request: ModelRequest): Step {
  const outputs = newResults(request).map(({ text }) => text);
  return { say: outputs.length > 0 ? `RESULT ${outputs.join("\n")}` : "ok" };
}

function runsNamedIn(text: string): Run[] {
  return (text.match(/script[0-9a-f]{12}/g) ?? []).flatMap((token) => runs.get(token) ?? []);
}
