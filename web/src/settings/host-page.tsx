import { counted } from "hostler/client";
import { useRequest } from "../host/request.ts";
import { Page } from "../ui/page.tsx";
import { Facts, Section } from "../ui/section.tsx";
import { formatTime } from "../ui/time.ts";
import { Devices } from "./devices.tsx";
import { NotificationTest } from "./notification-test.tsx";

export function HostPage() {
  const status = useRequest("x-hostler/status", {}).data;
  return (
    <Page title="Host" column>
      <Devices />
      <NotificationTest />
      {status && (
        <Section title="About this host">
          <Facts
            facts={{
              Version: status.version,
              Started: formatTime(status.startedAt),
              Work: `${counted(status.sessions, "session")}, ${counted(status.runningTurns, "turn")} running`,
              "Data folder": <code>{status.dataFolder}</code>,
            }}
          />
        </Section>
      )}
    </Page>
  );
}
