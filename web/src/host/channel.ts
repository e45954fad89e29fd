import { type AgentInfo, type ChannelKind, ROOT_CHANNEL, type SubscribeOptions } from "hostler/client";
import { useMemo, useSyncExternalStore } from "react";
import { useByValue } from "./by-value.ts";
import { useConnection } from "./connection.ts";
import type { Channel } from "./shared-channels.ts";

function useSource<Kind extends ChannelKind>(kind: Kind, uri: string | undefined, options?: SubscribeOptions) {
  const { channels } = useConnection();
  const steadyOptions = useByValue(options);
  return useMemo(() => channels.source(kind, uri, steadyOptions), [channels, kind, uri, steadyOptions]);
}

/** The live state of a channel. */
export function useChannel<Kind extends ChannelKind>(
  kind: Kind,
  uri: string | undefined,
  options?: SubscribeOptions,
): Channel<Kind> {
  const { subscribe, get } = useSource(kind, uri, options);
  return useSyncExternalStore(subscribe, get);
}

const NO_AGENTS: AgentInfo[] = [];

export function useAgents(): AgentInfo[] {
  const { subscribe, get } = useSource("root", ROOT_CHANNEL);
  return useSyncExternalStore(subscribe, () => get().state?.agents ?? NO_AGENTS);
}

export function useAgentName(provider: string): string {
  return useAgents().find((agent) => agent.provider === provider)?.displayName ?? provider;
}

/** `model` is its id in the agent's list, or else whatever the runtime called it. */
export function useModelName(provider: string, model: string | undefined): string | undefined {
  const models = useAgents().find((agent) => agent.provider === provider)?.models;
  return models?.find(({ id }) => id === model)?.name ?? model;
}
