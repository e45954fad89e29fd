import { type AutomationEntry, AUTOMATIONS_CHANNEL, isRunActive, lastDayHasPassed, newId } from "hostler/client";
import { CalendarCheck, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useClient } from "../host/connection.ts";
import { paths } from "../paths.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Menu } from "../ui/menu.tsx";
import { useAction } from "../ui/use-action.ts";

export function ScheduleActions({ entry }: { entry: AutomationEntry }) {
  const client = useClient();
  const { resource, definition, runs } = entry;
  const { title, enabled } = definition;
  const [isDeleting, setDeleting] = useState(false);
  const [run, isStarting] = useAction(() =>
    client.request("runAutomation", { channel: AUTOMATIONS_CHANNEL, automation: resource, requestId: newId() }),
  );
  const [toggle] = useAction(async () => {
    if (!enabled && lastDayHasPassed(entry)) throw new Error("Its last day has passed. First give it a later one.");
    const changes = { enabled: !enabled };
    await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/updateRequested", resource, changes });
  });
  const remove = async () => {
    await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/removed", resource });
    navigate(paths.schedule(), { replace: true });
  };
  const items = [
    { label: "Edit", icon: Pencil, onSelect: () => navigate(paths.schedule({ id: resource, edit: true })) },
    { label: enabled ? "Pause" : "Resume", icon: enabled ? Pause : CalendarCheck, onSelect: toggle },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => setDeleting(true) },
  ];
  return (
    <>
      <Button size="sm" icon={Play} pending={isStarting || runs.some(isRunActive)} onClick={run}>
        <span className="wide-only">Run now</span>
      </Button>
      <Menu size="sm" label={`Actions for ${title}`} items={items} />
      {isDeleting && (
        <ConfirmDialog
          danger
          title={`Delete “${title}”?`}
          action="Delete"
          onConfirm={remove}
          onClose={() => setDeleting(false)}
        >
          <p>Its list of runs goes too. Their sessions stay, and one that is at work goes on.</p>
        </ConfirmDialog>
      )}
    </>
  );
}
