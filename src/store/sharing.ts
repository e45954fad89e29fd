// What a host stores of a task that has reached more than one machine.
import type { Task } from "./records.ts";

/** The limits that can be used up, and so have to be split among machines. The others are the same on each. */
export type Resource = "created" | "messages" | "running" | "tokens" | "costUsd";
export type Amounts = Record<Resource, number>;

/** What the home of a task decides for every machine. */
export type Orders = Pick<Task, "startedAt" | "limits" | "allowDelegation" | "grantLevel" | "limitReached"> & {
  state: "active" | "paused" | "stopped";
};

/** How the home's supplies stand, as far as one holder needs to know. */
export interface Supply {
  /** Another machine is waiting for these, so what is unused is to be given back. */
  recalled: Resource[];
  /** The whole task has used these up. */
  exhausted: Resource[];
}

/** On the host where the task began, whose `used` and `spending` count those of all machines. */
export interface HomeShare {
  role: "home";
  orders: Orders;
  /** Rises whenever the orders change. */
  round: number;
  holders: Holder[];
  /** For each pair of machines, the letters of work that were sent less those that arrived. None is 0. */
  underWay: Traffic[];
}

export interface Holder {
  machine: string;
  /** What it has been given and is not known to have used. Negative where it has overshot. */
  left: Amounts;
  running: number;
  wants: Resource[];
  isQuiet: boolean;
  /** The orders that it is known to follow. */
  round: number;
  /** What it was last sent. */
  told?: { round: number; supply: Supply };
}

export interface Traffic {
  from: string;
  to: string;
  count: number;
}

/** On any other host, whose `used` and `spending` count only its own. */
export interface HeldShare {
  role: "holder";
  home: string;
  orders: Orders;
  round: number;
  supply: Supply;
  /** How far its own use may go. */
  ceiling: Amounts;
  /** Its use, and the rest of its account, as last reported. */
  reported: { used: Amounts; status: string };
  /** Yet to be reported. */
  traffic: Traffic[];
}
