import { counted } from "hostler/client";
import { useHostStatus } from "../host/status.ts";
import { Page } from "../ui/page.tsx";
import { Facts, Section } from "../ui/section.tsx";
import { ErrorState } from "../ui/states.tsx";
import { formatTime } from "../ui/time.ts";
import { Devices } from "./devices.tsx";
import { NotificationTest } from "./notification-test.tsx";

export function HostPage() {
  const { data: status, error, reload } = useHostStatus();
  return (
    <Page title="Host" column>
      <Devices />
      <NotificationTest />
      {error && <ErrorState error={error} onRetry={reload} />}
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
