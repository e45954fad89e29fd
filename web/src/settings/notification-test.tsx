import type { NotificationTrial } from "hostler/client";
import { BellRing } from "lucide-react";
import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { PhaseIcon } from "../ui/phase-icon.tsx";
import { Item, Items, Note, Problem, Section } from "../ui/section.tsx";
import { useAction } from "../ui/use-action.ts";

export function NotificationTest() {
  const client = useClient();
  const [trials, setTrials] = useState<NotificationTrial[]>();
  const [send, isSending] = useAction(async () => {
    setTrials((await client.request("x-hostler/testNotifications", {})).trials);
  });
  const button = (
    <Button size="sm" icon={BellRing} pending={isSending} onClick={() => send()}>
      Send a test
    </Button>
  );
  return (
    <Section title="Notifications" action={button}>
      <Note>
        <WithCommands text="With no page open, the host can tell a webhook or a command that a task needs you or has ended. Name each under `notifications` in the data folder’s `config.jsonc`." />
      </Note>
      <div aria-live="polite">
        {trials?.length === 0 && <Problem>None is set up yet, so nothing was sent.</Problem>}
        {!!trials?.length && (
          <Items>
            {trials.map(({ name, problem }) => (
              <Item key={name} label={name} icon={<PhaseIcon phase={problem ? "failed" : "completed"} />}>
                {problem ? <Problem>{problem}</Problem> : "Delivered"}
              </Item>
            ))}
          </Items>
        )}
      </div>
    </Section>
  );
}
