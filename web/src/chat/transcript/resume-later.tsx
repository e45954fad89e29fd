import { Meta } from "hostler/client";
import { AlarmClock } from "lucide-react";
import type { ReactNode } from "react";
import { useChannel } from "../../host/channel.ts";
import { useClient } from "../../host/connection.ts";
import { Button } from "../../ui/button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { useNow } from "../../ui/now.ts";
import { formatTime } from "../../ui/time.ts";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import styles from "./rows.module.css";

const DELAYS = { "In 15 minutes": 15, "In an hour": 60, "In 5 hours": 300 };

/** Offers to resume a turn that a vendor's limit has stopped. `resetsAt` is absent if the agent did not say. */
export function ResumeLater({ resetsAt }: { resetsAt?: string }) {
  const client = useClient();
  const { session, chat } = useChat();
  const plans = useChannel("session", session).state?._meta?.[Meta.resumeAt] as Record<string, string> | undefined;
  const planned = plans?.[chat];
  const now = useNow(10_000);
  const [plan, isPlanning] = useAction((params: { at?: string; cancel?: boolean }) =>
    client.request("x-hostler/resumeLater", { target: chat, ...params }),
  );
  const delays = Object.entries(DELAYS).map(([label, minutes]) => ({
    label,
    onSelect: () => plan({ at: new Date(Date.now() + minutes * 60_000).toISOString() }),
  }));

  if (planned) {
    return (
      <Offer words={`It will resume on ${formatTime(planned)}.`}>
        <Button size="sm" pending={isPlanning} onClick={() => plan({ cancel: true })}>
          Cancel that
        </Button>
      </Offer>
    );
  }
  if (!resetsAt) {
    return (
      <Offer words="The agent did not say when its limit resets.">
        <Menu size="sm" variant="secondary" label="When to resume" text="Resume later" items={delays} />
      </Offer>
    );
  }
  if (Date.parse(resetsAt) <= now) return <Offer words="The limit has reset." />;
  return (
    <Offer words={`The limit resets on ${formatTime(resetsAt)}.`}>
      <Button size="sm" pending={isPlanning} onClick={() => plan({})}>
        Resume then
      </Button>
    </Offer>
  );
}

function Offer({ words, children }: { words: string; children?: ReactNode }) {
  return (
    <div className={styles.later}>
      <AlarmClock />
      <output>{words}</output>
      {children}
    </div>
  );
}
