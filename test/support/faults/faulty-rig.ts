// A rig with a go-between in front of every runtime.
import type { Settings } from "../../../src/config/settings.ts";
import { profiles, type Profile } from "../agents/index.ts";
import type { TestChat } from "../host/index.ts";
import { Rig } from "../rig.ts";
import { GoBetween } from "./go-between.ts";

export interface FaultyRig {
  rig: Rig;
  goBetweenOf(agent: Profile): GoBetween;
  close(): Promise<void>;
}

export async function startFaultyRig(timeouts: Settings["timeouts"]): Promise<FaultyRig> {
  const goBetweens = new Map<Profile, GoBetween>();
  const rig = await Rig.start({
    adjust(setup) {
      setup.settings.timeouts = { ...setup.settings.timeouts, ...timeouts };
      for (const agent of profiles) goBetweens.set(agent, new GoBetween(setup, agent));
    },
  });
  return {
    rig,
    goBetweenOf: (agent) => goBetweens.get(agent)!,
    close: () => rig.close().finally(() => goBetweens.forEach((goBetween) => goBetween.close())),
  };
}

/** Makes the chat's next turn close its conversation and resume it, as any change to its folder's trust does. */
export async function forceResume({ client, folder }: TestChat): Promise<void> {
  const { trusted } = await client.request("x-hostler/trust", { folder });
  await client.request("x-hostler/trust", { folder, trusted: !trusted });
}
