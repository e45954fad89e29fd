import { ChevronsUpDown, Folder, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { folderName } from "../host/folders.ts";
import { useRequest } from "../host/request.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/field.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { FolderPicker } from "./folder-picker.tsx";
import { MachineField, ProjectField } from "./machine-fields.tsx";
import styles from "./new-session.module.css";
import { RunnerRow } from "./runner-row.tsx";
import type { Plan } from "./use-plan.ts";

const MOST_RUNNERS = 6;

interface PlanFieldsProps {
  plan: Plan;
  /** A schedule runs one agent, on this machine. */
  isScheduled?: boolean;
  /** More lines. */
  children?: ReactNode;
}

export function PlanFields({ plan, isScheduled, children }: PlanFieldsProps) {
  const { level, levels, choose } = plan;
  return (
    <div className={styles.fields}>
      {plan.machines && !isScheduled && (
        <Line label="Machine">
          <MachineField {...plan} />
        </Line>
      )}
      <Line label={plan.named ? "Project" : "Folder"}>
        {plan.named ? <ProjectField {...plan} /> : <FolderField {...plan} />}
      </Line>
      <Line label={plan.runners.length > 1 ? "Agents" : "Agent"}>
        <Runners {...plan} most={isScheduled ? 1 : MOST_RUNNERS} />
      </Line>
      <Line label="Permissions">
        <Segmented label="Permissions" options={levels} value={level} onChange={(level) => choose({ level })} />
        <small>{levels.find(({ value }) => value === level)?.description}</small>
      </Line>
      <Line label="Worktree">
        <WorktreeField {...plan} />
      </Line>
      {children}
    </div>
  );
}

export function Line({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={styles.line}>
      <h2>{label}</h2>
      <div>{children}</div>
    </div>
  );
}

function FolderField({ folder, choose }: Plan) {
  const [isPicking, setPicking] = useState(false);
  return (
    <>
      <Button icon={Folder} className={styles.folder} onClick={() => setPicking(true)}>
        <span className="sr-only">Folder: </span>
        {folderName(folder)}
        <small>{folder}</small>
        <ChevronsUpDown />
      </Button>
      {isPicking && (
        <FolderPicker onPick={(folder) => choose({ folder, branch: undefined })} onClose={() => setPicking(false)} />
      )}
    </>
  );
}

function Runners({ runners, agents, statuses, choose, most }: Plan & { most: number }) {
  const unused = statuses.find(
    ({ provider, problem }) => !problem && !runners.some((each) => each.provider === provider),
  );
  const next = unused ?? runners[0];
  return (
    <>
      {runners.map((runner, index) => (
        <RunnerRow
          key={index}
          label={`Agent ${index + 1}`}
          runner={runner}
          agents={agents}
          statuses={statuses}
          onChange={(changed) => choose({ runners: runners.with(index, changed) })}
          onRemove={runners.length > 1 ? () => choose({ runners: runners.toSpliced(index, 1) }) : undefined}
        />
      ))}
      {next && runners.length < most && (
        <Button
          variant="ghost"
          size="sm"
          icon={Plus}
          onClick={() => choose({ runners: [...runners, { provider: next.provider }] })}
        >
          Compare with another agent
        </Button>
      )}
    </>
  );
}

function WorktreeField({ folder, named, runners, isRepository, worktree, branch, choose }: Plan) {
  const isSeveral = runners.length > 1;
  const branches = useRequest(
    "sessionConfigCompletions",
    worktree && !named ? { property: "branch", config: { folder } } : undefined,
  );
  return (
    <>
      <div className={styles.worktree}>
        <Checkbox
          checked={worktree}
          disabled={!isRepository || isSeveral}
          onChange={(worktree) => choose({ worktree })}
        >
          {isSeveral ? "Each works in a git worktree of its own" : "Work in a git worktree of its own"}
        </Checkbox>
        {worktree && (
          <select
            aria-label="Base branch"
            value={branch ?? ""}
            onChange={({ target }) => choose({ branch: target.value || undefined })}
          >
            <option value="">From the current branch</option>
            {branches.data?.items.map(({ value, label }) => (
              <option key={value} value={value}>
                From {label}
              </option>
            ))}
          </select>
        )}
      </div>
      {branches.error && <p className={styles.problem}>{branches.error.message}</p>}
      {!isRepository && isSeveral && (
        <p role="alert" className={styles.problem}>
          Several agents need a worktree each, so choose a folder in a git repository.
        </p>
      )}
      {!isRepository && !isSeveral && <small>This folder is not in a git repository.</small>}
    </>
  );
}
