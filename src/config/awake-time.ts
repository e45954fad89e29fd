// Time during which the machine is awake. A time-out that counted a sleep would end work that has had no chance.

/** A timer looks at the clock this often, so a much longer gap between two looks was a sleep. */
const STEP_MS = 1000;
const SLEEP_MS = 2 * STEP_MS;

let totalMs = 0;
let lookedAtMs = performance.now();

/** It is right only while some `afterAwake` is waiting. */
export function awakeMs(): number {
  const nowMs = performance.now();
  const gapMs = nowMs - lookedAtMs;
  lookedAtMs = nowMs;
  if (gapMs > 0 && gapMs < SLEEP_MS) totalMs += gapMs;
  return totalMs;
}

/** Returns the function that calls it off. It does not keep the process alive. */
export function afterAwake(delayMs: number, callback: () => void): () => void {
  const dueMs = awakeMs() + delayMs;
  let timer: NodeJS.Timeout;
  const wait = (leftMs: number) => void (timer = setTimeout(look, Math.min(leftMs, STEP_MS)).unref());
  const look = () => {
    const leftMs = dueMs - awakeMs();
    if (leftMs > 0) wait(leftMs);
    else callback();
  };
  wait(delayMs);
  return () => clearTimeout(timer);
}
