import { useEffect } from "react";
import { useAgents } from "../host/channel.ts";
import { useRequest } from "../host/request.ts";

/** Which agents are installed and signed in. The host announces its agents anew after each check of one. */
export function useAgentStatuses() {
  const agents = useAgents();
  const statuses = useRequest("x-hostler/agents", {});
  const { reload } = statuses;
  useEffect(reload, [agents, reload]);
  return statuses;
}
