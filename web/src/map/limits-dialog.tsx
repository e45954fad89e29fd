import type { Limits, TaskInfo } from "hostler/client";
import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import styles from "./map.module.css";

const FIELDS: { key: keyof Limits; label: string; min: number; step?: "any" }[] = [
  { key: "tokens", label: "Tokens", min: 1 },
  { key: "costUsd", label: "Cost in US dollars", min: 0, step: "any" },
  { key: "seconds", label: "Seconds", min: 1, step: "any" },
  { key: "created", label: "New chats", min: 0 },
  { key: "messages", label: "Messages", min: 0 },
  { key: "running", label: "Turns at once", min: 1 },
  { key: "depth", label: "Depth", min: 0 },
  { key: "visits", label: "Visits to one chat", min: 1 },
];

export function LimitsDialog({ task, onClose }: { task: TaskInfo; onClose: () => void }) {
  const client = useClient();
  const [typed, setTyped] = useState<Partial<Record<keyof Limits, string>>>({});

  async function save() {
    const changed = Object.entries(typed).flatMap(([key, text]) => (text ? [[key, Number(text)]] : []));
    // With no limit named, the host would double the one that was reached.
    if (changed.length === 0) return;
    await client.request("x-hostler/extendTask", { target: task.id, limits: Object.fromEntries(changed) });
  }

  return (
    <ConfirmDialog title="Limits of this task" action="Save" onConfirm={save} onClose={onClose}>
      <p>Work that a limit holds back goes on once there is room for it.</p>
      <div className={styles.limits}>
        {FIELDS.map(({ key, label, ...range }) => (
          <Field key={key} label={label}>
            <input
              type="number"
              {...range}
              required={task.limits[key] !== undefined}
              placeholder={task.limits[key] === undefined ? "No cap" : undefined}
              value={typed[key] ?? task.limits[key] ?? ""}
              onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
            />
          </Field>
        ))}
      </div>
    </ConfirmDialog>
  );
}
