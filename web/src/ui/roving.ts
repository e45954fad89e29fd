const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** The place in a list to which an arrow key leads, round the ends. From -1, it leads to the nearer end. */
export function placeAfterKey(key: string, place: number, count: number): number | undefined {
  const step = STEPS[key];
  if (!step || count === 0) return undefined;
  return place < 0 && step < 0 ? count - 1 : (place + step + count) % count;
}
