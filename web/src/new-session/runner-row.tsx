import type { AgentInfo, AgentStatus } from "hostler/client";
import { X } from "lucide-react";
import { Link } from "wouter";
import { AGENT_STATES } from "../agents/states.ts";
import { effortsOf } from "../host/models.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { IconButton } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { ModelSelect } from "./model-select.tsx";
import styles from "./new-session.module.css";

/** Who is to get the prompt. */
export interface Runner {
  provider: string;
  model?: string;
  effort?: string;
}

/** Drops what the host no longer offers from a remembered choice. */
export function stillOffered({ provider, model, effort }: Runner, agents: AgentInfo[]): Runner[] {
  const agent = agents.find((each) => each.provider === provider);
  if (!agent) return [];
  const info = agent.models.find(({ id }) => id === model);
  return [{ provider, model: info?.id, effort: effortsOf(info).find((each) => each === effort) }];
}

interface RunnerRowProps {
  label: string;
  runner: Runner;
  agents: AgentInfo[];
  statuses: AgentStatus[];
  onChange: (runner: Runner) => void;
  onRemove?: () => void;
}

export function RunnerRow({ label, runner, agents, statuses, onChange, onRemove }: RunnerRowProps) {
  const { provider, model, effort = "" } = runner;
  const agent = agents.find((each) => each.provider === provider);
  const efforts = effortsOf(agent?.models.find(({ id }) => id === model));
  const problem = statuses.find((each) => each.provider === provider)?.problem;
  return (
    <fieldset aria-label={label} className={styles.runner}>
      <AgentMark provider={provider} />
      <select aria-label="Agent" value={provider} onChange={({ target }) => onChange({ provider: target.value })}>
        {statuses.map(({ provider, displayName, state, problem }) => (
          <option key={provider} value={provider}>
            {problem ? `${displayName} (${AGENT_STATES[state].label.toLowerCase()})` : displayName}
          </option>
        ))}
      </select>
      <ModelSelect
        aria-label="Model"
        models={agent?.models ?? []}
        value={model}
        onChange={(model) => onChange({ ...runner, model })}
      />
      {efforts.length > 0 && (
        <select
          aria-label="Reasoning effort"
          value={effort}
          onChange={({ target }) => onChange({ ...runner, effort: target.value })}
        >
          <option value="">Default effort</option>
          {efforts.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      )}
      {onRemove && <IconButton icon={X} label="Remove this agent" onClick={onRemove} />}
      {problem && (
        <p className={styles.problem}>
          <WithCommands text={problem} /> <Link href="/agents">Set up agents</Link>
        </p>
      )}
    </fieldset>
  );
}
