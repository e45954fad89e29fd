// The arithmetic of splitting a task's limits among machines.
import type { Amounts, Resource, Traffic } from "../../store/sharing.ts";

export const CAPS = ["tokens", "costUsd"] as const;
export const RESOURCES: readonly Resource[] = ["created", "messages", "running", ...CAPS];

export const amountsOf = (amount: (resource: Resource) => number): Amounts => ({
  created: amount("created"),
  messages: amount("messages"),
  running: amount("running"),
  tokens: amount("tokens"),
  costUsd: amount("costUsd"),
});

export const NOTHING = amountsOf(() => 0);
export const plus = (a: Amounts, b: Amounts): Amounts => amountsOf((each) => a[each] + b[each]);
export const minus = (a: Amounts, b: Amounts): Amounts => amountsOf((each) => a[each] - b[each]);
export const isNothing = (amounts: Amounts): boolean => RESOURCES.every((each) => amounts[each] === 0);

/** A cap is spent in any amounts, and is overshot. The others are taken one by one, and never are. */
export const isCap = (resource: Resource): boolean => CAPS.some((each) => each === resource);

export interface Claim {
  left: number;
  /** It has work of the task. */
  isActive: boolean;
  /** It cannot go on without one more. */
  wants: boolean;
}

export interface Demand {
  /** What no machine is known to have used. */
  remaining: number;
  isCap: boolean;
  homeWants: boolean;
  claims: Claim[];
}

/** What is neither used nor given away, and so is the home's. */
export const unreserved = (remaining: number, claims: Pick<Claim, "left">[]): number =>
  claims.reduce((free, { left }) => free - Math.max(0, left), remaining);

/**
 * Those who cannot go on are served first. Then each active holder is kept at half of an equal part or more, so that it
 * can work through a partition. If one of the first is left unserved, what the holders have not used is recalled.
 */
export function apportion({ remaining, isCap, homeWants, claims }: Demand): { gifts: number[]; isRecalled: boolean } {
  let free = unreserved(remaining, claims) - Number(homeWants && !isCap);
  let isStarved = isCap ? free <= 0 : free < 0;
  const served = claims.map(({ left, wants }) => {
    if (isCap || !wants || left >= 1) return left;
    isStarved ||= free < 1;
    if (free < 1) return left;
    free -= 1;
    return 1;
  });
  const part = remaining / (claims.filter(({ isActive }) => isActive).length + 1);
  const gifts = claims.map(({ left, isActive }, index) => {
    const has = served[index] ?? left;
    const usable = Math.max(0, has);
    const room = isActive && !isStarved && usable < part / 2 ? Math.min(part - usable, free / 2) : 0;
    const more = isCap ? room : Math.floor(room);
    free -= more;
    return (more > 0 ? usable + more : has) - left;
  });
  return { gifts, isRecalled: isStarved && remaining > 0 };
}

export function withTraffic(traffic: Traffic[], more: Traffic): Traffic[] {
  const isSame = ({ from, to }: Traffic) => from === more.from && to === more.to;
  const count = (traffic.find(isSame)?.count ?? 0) + more.count;
  return [...traffic.filter((each) => !isSame(each)), ...(count === 0 ? [] : [{ ...more, count }])];
}
