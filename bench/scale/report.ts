// Taking samples, and showing them beside their goals.
import type { Sandbox } from "../../test/support/host/sandbox.ts";
import { percentile } from "../load/clients.ts";
import type { Prose } from "./prose.ts";

export interface Row {
  figure: string;
  samples: number[];
  /** What it is compared with. */
  floor?: { name: string; samples: number[] };
  /** For the median: a multiple of the floor's if there is one, and otherwise a value. */
  atMost?: number;
}

export interface Bench {
  prose: Prose;
  /** Gives the full size, or with `--small` the other. */
  size<T>(full: T, small: T): T;
  sessions: number;
  /** Resolves with the function that gives a sandbox the store of that many sessions. */
  largeStore(): Promise<(sandbox: Sandbox) => void>;
  report(row: Row): void;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** Takes the samples in turns, so that a busy moment falls on all alike. The first round is warm-up, and is dropped. */
export async function inTurns<Sample>(runs: number, ...takers: ((run: number) => Promise<Sample>)[]) {
  const samples = takers.map((): Sample[] => []);
  for (let run = 0; run <= runs; run++) {
    for (const [index, take] of takers.entries()) samples[index]!.push(await take(run));
  }
  return samples.map((each) => each.slice(1));
}

export const TABLE_HEAD = "| Figure | Measured | Floor | Ratio | Goal | Result |\n| - | -: | - | -: | -: | - |";

export function tableRow({ figure, samples, floor, atMost }: Row): string {
  const judged = median(samples) / (floor ? median(floor.samples) : 1);
  const cells = [
    figure,
    withSpread(samples),
    floor ? `${floor.name}: ${withSpread(floor.samples)}` : "",
    floor ? `${rounded(judged)}x` : "",
    atMost === undefined ? "" : `${rounded(atMost)}${floor ? "x" : ""}`,
    atMost === undefined ? "" : judged <= atMost ? "met" : "**missed**",
  ];
  return `| ${cells.join(" | ")} |`;
}

/** The median, and the range of the middle four fifths. */
function withSpread(samples: number[]): string {
  const [low, middle, high] = [0.1, 0.5, 0.9].map((share) => rounded(percentile(samples, share)));
  return low === high ? middle! : `${middle} (${low}–${high})`;
}

const rounded = (value: number): string =>
  value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });

export const count = (value: number): string => value.toLocaleString("en-US");
