import { type AgentStatus, counted } from "hostler/client";
import { Download, RefreshCw } from "lucide-react";
import { useAgents } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { Item, Items, Section } from "../ui/section.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./agents.module.css";
import { AGENT_STATES } from "./states.ts";
import { useAgentStatuses } from "./use-agent-statuses.ts";
import { useInstall } from "./use-install.ts";

export function AgentList({ title }: { title: string }) {
  const client = useClient();
  const { data, error, reload } = useAgentStatuses();
  const [check, isChecking] = useAction(() => client.request("x-hostler/agents", { check: true }));
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!data) return <Loading />;

  const unlisted = data.installable
    .filter(({ provider }) => !data.agents.some((agent) => agent.provider === provider))
    .map((offer): AgentStatus => ({ ...offer, state: "notInstalled" }));
  const checkAgain = (
    <Button size="sm" variant="ghost" icon={RefreshCw} pending={isChecking} onClick={() => check()}>
      Check again
    </Button>
  );
  return (
    <Section title={title} action={checkAgain}>
      <Items>
        {[...data.agents, ...unlisted].map((status) => (
          <AgentRow
            key={status.provider}
            status={status}
            megabytes={data.installable.find(({ provider }) => provider === status.provider)?.megabytes}
          />
        ))}
      </Items>
    </Section>
  );
}

/** `megabytes` is given if the host can install it. */
function AgentRow({ status, megabytes }: { status: AgentStatus; megabytes?: number }) {
  const { provider, displayName, state, problem } = status;
  const info = useAgents().find((agent) => agent.provider === provider);
  const { install, progress, failure } = useInstall(provider);
  const canInstall = state === "notInstalled" && megabytes !== undefined;
  const models = info && info.models.length > 1 ? counted(info.models.length, "model") : undefined;
  const usual = canInstall
    ? `About ${megabytes} MB, from npm`
    : (problem ?? [info?.description, models].filter(Boolean).join(" · "));
  const heading = (
    <>
      {displayName} <Badge tone={AGENT_STATES[state].tone}>{AGENT_STATES[state].label}</Badge>
    </>
  );
  const installButton = canInstall && (
    <Button icon={Download} pending={progress !== undefined} onClick={install}>
      Install
    </Button>
  );
  return (
    <Item label={displayName} icon={<AgentMark provider={provider} />} title={heading} actions={installButton}>
      <p aria-live="polite" className={failure && styles.failure}>
        <WithCommands text={progress ?? failure ?? usual} />
      </p>
    </Item>
  );
}
