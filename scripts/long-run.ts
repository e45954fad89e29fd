// What the long-running commands share: their options, and a build of their own.
import { parseArgs } from "node:util";
import buildOnce from "../test/support/host/build.ts";

export function numberOptions<Name extends string>(defaults: Record<Name, number>): Record<Name, number> {
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" as const }]));
  const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => {
    if (/^\d+$/.test(String(text))) return [name, Number(text)];
    console.error(`--${name} takes a whole number, as in: --${name} ${defaults[name as Name]}`);
    return process.exit(2);
  });
  return { ...defaults, ...Object.fromEntries(given) };
}

export async function withBuild<Result>(work: () => Promise<Result>): Promise<Result> {
  const remove = await buildOnce();
  try {
    return await work();
  } finally {
    remove?.();
  }
}
