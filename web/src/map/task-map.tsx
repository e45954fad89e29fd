import type { TaskChat, TaskInfo } from "hostler/client";
import { ArrowUpRight, CircleStop, History, Network, SlidersHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRequest } from "../host/request.ts";
import { useTask } from "../host/task.ts";
import { paths } from "../paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, ButtonLink, IconButton } from "../ui/button.tsx";
import { useMediaQuery } from "../ui/media.ts";
import { ErrorState, Loading } from "../ui/states.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { Budget } from "./budget.tsx";
import { LimitsDialog } from "./limits-dialog.tsx";
import styles from "./map.module.css";
import { branchOf, isUnfinished } from "./phases.ts";
import { StopDialog } from "./stop-dialog.tsx";
import { Timeline } from "./timeline.tsx";
import { Tree } from "./tree.tsx";
import { useTaskChanges } from "./use-task-changes.ts";

const PANES = [
  { value: "tree", label: "Tree", icon: Network },
  { value: "timeline", label: "Timeline", icon: History },
] as const;

type OpenDialog = { kind: "limits" } | { kind: "stop"; branch?: TaskChat };

export function TaskMap({ id, picker }: { id: string; picker: ReactNode }) {
  const { task, error, isLoading } = useTask(id);
  const timeline = useRequest("x-hostler/timeline", { target: id });
  useTaskChanges(timeline.reload, id);
  const hasRoomForBoth = useMediaQuery("(width >= 1100px)");
  const [pane, setPane] = useState<"tree" | "timeline">("tree");
  const [selectedChat, select] = useState<string>();
  const [dialog, setDialog] = useState<OpenDialog>();
  const close = () => setDialog(undefined);

  if (!task) {
    return (
      <div className={styles.view}>
        <header className={styles.header}>{picker}</header>
        {isLoading ? (
          <Loading />
        ) : error ? (
          <ErrorState error={error} />
        ) : (
          <ErrorState title="There is no such task" error="Its chats have been deleted." />
        )}
      </div>
    );
  }

  const selected = task.chats.find(({ chat }) => chat === selectedChat);
  const canGoOn = task.state === "paused" || task.limitReached !== undefined || task.chats.some(isUnfinished);
  return (
    <div className={styles.view}>
      <header className={styles.header}>
        {picker}
        <TaskState task={task} />
        <div className={styles.actions}>
          {!hasRoomForBoth && <Segmented label="Show" value={pane} onChange={setPane} options={PANES} />}
          {task.state !== "stopped" && (
            <Button icon={SlidersHorizontal} onClick={() => setDialog({ kind: "limits" })}>
              <span className="wide-only">Limits</span>
            </Button>
          )}
          {task.state !== "stopped" && canGoOn && (
            <Button variant="danger" icon={CircleStop} onClick={() => setDialog({ kind: "stop" })}>
              <span className="wide-only">Stop all</span>
            </Button>
          )}
        </div>
      </header>
      <Budget task={task} endedAt={timeline.data?.events.findLast(({ at }) => at)?.at} />
      <div className={styles.panes}>
        {(hasRoomForBoth || pane === "tree") && (
          <div className={styles.picture}>
            <Tree task={task} selected={selected} onSelect={select} />
            {selected && (
              <div role="group" aria-label="Selected chat" className={styles.selection}>
                <strong>{selected.title}</strong>
                <ButtonLink size="sm" icon={ArrowUpRight} href={paths.target(selected.chat)}>
                  {selected.phase === "needsPerson" ? "Answer" : "Open chat"}
                </ButtonLink>
                {branchOf(task, selected).some(isUnfinished) && (
                  <Button
                    size="sm"
                    variant="danger"
                    icon={CircleStop}
                    onClick={() => setDialog({ kind: "stop", branch: selected })}
                  >
                    Stop branch
                  </Button>
                )}
              </div>
            )}
          </div>
        )}
        {(hasRoomForBoth || pane === "timeline") && (
          <section className={styles.events}>
            <header>
              <h2>{selected ? `Timeline of ${selected.title}` : "Timeline"}</h2>
              {selected && <IconButton size="sm" icon={X} label="Show every chat" onClick={() => select(undefined)} />}
            </header>
            {timeline.error && <ErrorState error={timeline.error} onRetry={timeline.reload} />}
            {timeline.data && <Timeline task={task} selected={selected} {...timeline.data} />}
          </section>
        )}
      </div>
      {dialog?.kind === "limits" && <LimitsDialog task={task} onClose={close} />}
      {dialog?.kind === "stop" && <StopDialog task={task} branch={dialog.branch} onClose={close} />}
    </div>
  );
}

function TaskState({ task: { state, quiet, chats, limitReached } }: { task: TaskInfo }) {
  if (state === "stopped") return <Badge>Stopped</Badge>;
  if (limitReached) return <Badge tone="warning">{state === "paused" ? "Paused at a limit" : "At a limit"}</Badge>;
  if (chats.some(({ phase }) => phase === "needsPerson")) return <Badge tone="warning">Needs you</Badge>;
  return quiet ? <Badge>Ended</Badge> : <Badge tone="accent">Under way</Badge>;
}
