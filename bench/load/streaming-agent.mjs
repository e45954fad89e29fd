// An agent with no model and no process, for load. Its prompt ends with a `Work` (see host-process.ts) as JSON.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";

export const streamingAgent = {
  displayName: "Streaming",
  description: "Streams as much as it is asked to.",
  capabilities: { resume: true },
  probe: async () => ({ models: [{ id: "m-1", name: "Model One" }] }),
  async open(context) {
    let turn;
    return {
      async send({ text }) {
        const { signal } = (turn = new AbortController());
        const lastLine = text.split("\n").at(-1);
        context.emit({ type: "handle", handle: "streaming" });
        play(context, lastLine.startsWith('{"work"') ? JSON.parse(lastLine).work : {}, signal).then(
          () => context.emit({ type: "turnEnded" }),
          (error) => context.emit({ type: "turnEnded", failure: { kind: "failed", message: String(error) } }),
        );
      },
      asksBeforeWriting: async () => true,
      cancel: async () => turn?.abort(),
      close: async () => turn?.abort(),
    };
  },
};

async function play({ emit, callTool, prepared }, work, signal) {
  const { deltas = 0, deltaBytes = 8, items = 0, itemBytes = 100, pauseMs = 0, calls = [], text = "" } = work;
  const pause = () => (pauseMs > 0 ? setTimeout(pauseMs) : setImmediate());
  // A model takes longer to make its first call than the turn's checkpoint does, so the call's time leaves that out.
  if (calls.length > 0) await prepared();
  for (const [name, input] of calls) {
    const stamped = JSON.parse(JSON.stringify(input).replace("<now>", process.hrtime.bigint()));
    const startMs = performance.now();
    const result = await callTool({ id: randomUUID(), name, input: stamped });
    if (!result.ok) throw new Error(result.text);
    if (work.tellsResults) emit({ type: "text", text: JSON.stringify({ ms: performance.now() - startMs, ...result }) });
  }
  if (work.beatMs) await beat(emit, work.beatMs, signal);
  for (let index = 0; index < items && !signal.aborted; index++) {
    const id = randomUUID();
    emit({ type: "toolStarted", use: { id, name: "read", title: "Read", input: { index }, effect: { kind: "read" } } });
    emit({ type: "toolEnded", id, ok: true, output: `item ${index} `.padEnd(itemBytes, "-") });
    await pause();
  }
  for (let index = 0; index < deltas && !signal.aborted; index++) {
    emit({ type: "text", text: `w${index}`.padEnd(deltaBytes) });
    await pause();
  }
  for (let start = 0; start < text.length && !signal.aborted; start += deltaBytes) {
    emit({ type: "text", text: text.slice(start, start + deltaBytes) });
    await pause();
  }
  emit({ type: "usage", inputTokens: 100, outputTokens: deltas });
}

/** A late delta still says when it was due, so a host that holds up its own agents cannot hide that. */
function beat(emit, everyMs, signal) {
  const now = () => performance.timeOrigin + performance.now();
  let dueMs = Math.round(now());
  let timer;
  const catchUp = () => {
    for (const nowMs = now(); dueMs <= nowMs; dueMs += everyMs) emit({ type: "text", text: `${dueMs} ` });
    timer = globalThis.setTimeout(catchUp, Math.ceil(dueMs - now()));
  };
  catchUp();
  return once(signal, "abort").then(() => clearTimeout(timer));
}
