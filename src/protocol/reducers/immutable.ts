// Updates that copy only what changes, and return their input when nothing does.
import { ACTIVITY_MASK, type Config, type JsonObject } from "../state.ts";

/** Sets fields. A field set to `undefined` is removed. */
export function patch<T extends object>(target: T, changes: NoInfer<Partial<T>>): T {
  let next = target;
  for (const key in changes) {
    const value = changes[key] ?? undefined;
    if (value === target[key]) continue;
    if (next === target) next = { ...target };
    if (value === undefined) delete next[key];
    else next[key] = value;
  }
  return next;
}

/** Drops the keys whose value is `undefined`. */
export function compact<T extends object>(fields: T): T {
  // Not by `delete`, which would leave an object that is larger, and several times slower to read.
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

export const replaceAt = <T>(list: T[], index: number, item: T): T[] =>
  list[index] === item ? list : list.with(index, item);

/** Changes the last item that matches. Streaming touches the newest items, so the search starts at the end. */
export function update<T>(list: T[], matches: (item: T) => boolean, change: (item: T) => T): T[] {
  const index = list.findLastIndex(matches);
  const item = list[index];
  return item === undefined ? list : replaceAt(list, index, change(item));
}

/** Replaces the item with the same key in place, or appends. */
export function upsert<T>(list: T[] | undefined, item: T, key: keyof T): T[] {
  const items = list ?? [];
  const index = items.findIndex((other) => other[key] === item[key]);
  return index < 0 ? [...items, item] : replaceAt(items, index, item);
}

export const remove = <T>(list: T[], matches: (item: T) => boolean): T[] =>
  list.some(matches) ? list.filter((item) => !matches(item)) : list;

/** As `remove`, for an optional list that is dropped once its last item goes. */
export function removeOrDrop<T>(list: T[] | undefined, matches: (item: T) => boolean): T[] | undefined {
  const rest = list && remove(list, matches);
  return rest !== list && rest?.length === 0 ? undefined : rest;
}

export const keepIfSame = <T>(list: T[], next: T[]): T[] =>
  next.length === list.length && next.every((item, index) => item === list[index]) ? list : next;

export const addOnce = <T>(list: T[] | undefined, item: T): T[] =>
  list?.includes(item) ? list : [...(list ?? []), item];

export const withFlag = (status: number, flag: number, on: boolean): number => (on ? status | flag : status & ~flag);

export const withActivity = (status: number, activity: number): number => (status & ~ACTIVITY_MASK) | activity;

export function withConfigValues(config: Config, change: { config: JsonObject; replace?: boolean }): Config {
  const values = change.replace ? change.config : { ...config.values, ...change.config };
  const keys = Object.keys(values);
  const same =
    keys.length === Object.keys(config.values).length && keys.every((key) => values[key] === config.values[key]);
  return same ? config : { ...config, values };
}

/** Ends a reducer's switch: the compiler proves it exhaustive, and an action from a newer peer changes nothing. */
export const ignoreUnknown = <State>(state: State, _action: never): State => state;
