import { oneLine } from "../client/harmless.ts";
import type { Client } from "../client/index.ts";
import { note } from "./output.ts";

export const describeMistake = (mistake: string): string =>
  `${mistake} Until that is mended, the earlier settings stay.`;

/** For a command that starts work, which would otherwise run on limits or agents that the person thinks replaced. */
export async function warnOfSettingsMistake(client: Client): Promise<void> {
  const mistake = (await client.request("x-hostler/status")).settings?.mistake;
  if (mistake) note(oneLine(describeMistake(mistake)), "yellow");
}
