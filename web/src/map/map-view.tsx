import { counted, formatAge, type TaskSummary } from "hostler/client";
import { ChevronsDown, ChevronsUp, Network } from "lucide-react";
import { useState } from "react";
import { useRequest } from "../host/request.ts";
import { Menu } from "../ui/menu.tsx";
import { useQuery } from "../ui/query.ts";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import styles from "./map.module.css";
import { TaskMap } from "./task-map.tsx";
import { useTaskChanges } from "./use-task-changes.ts";

/** One of a session's tasks: the one that the address names, or else the latest. */
export function MapView({ session }: { session: string }) {
  const [query, changeQuery] = useQuery();
  const [cursor, setCursor] = useState<number>();
  const { latest: page, error, reload } = useRequest("x-hostler/tasks", { target: session, cursor });
  useTaskChanges(reload);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!page) return <Loading />;

  const id = query.get("task") ?? page.tasks[0]?.id;
  if (id === undefined) {
    return (
      <EmptyState icon={Network} title="Nothing to map yet">
        Once you send a message, this shows every agent that works on it, and what they tell each other.
      </EmptyState>
    );
  }

  const turnPage = (next: number | undefined) => {
    changeQuery({ task: id }, { replace: true });
    setCursor(next);
  };
  const picker = (
    <Menu
      label="Task"
      className={styles.picker}
      text={<span>{titleOf(page.tasks.find((task) => task.id === id))}</span>}
      items={[
        cursor !== undefined && {
          label: "List the latest tasks",
          icon: ChevronsUp,
          onSelect: () => turnPage(undefined),
        },
        ...page.tasks.map((task, age) => ({
          label: titleOf(task),
          description: `${counted(task.chats, "chat")} · ${task.startedAt ? formatAge(task.startedAt) : "queued"}`,
          checked: task.id === id,
          // The latest is not named, so that the map goes on to the next.
          onSelect: () => changeQuery({ task: age === 0 && cursor === undefined ? undefined : task.id }),
        })),
        page.nextCursor !== undefined && {
          label: "List earlier tasks",
          icon: ChevronsDown,
          onSelect: () => turnPage(page.nextCursor),
        },
      ]}
    />
  );
  return <TaskMap key={id} id={id} picker={picker} />;
}

const titleOf = (task: TaskSummary | undefined): string => task?.title || "A task";
