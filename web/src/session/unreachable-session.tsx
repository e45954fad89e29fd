import { machineOf, type SessionSummary } from "hostler/client";
import { CloudOff } from "lucide-react";
import { titleOf } from "../sessions/facts.ts";
import { Page } from "../ui/page.tsx";
import { EmptyState } from "../ui/states.tsx";

export function UnreachableSession({ summary }: { summary: SessionSummary }) {
  return (
    <Page title={titleOf(summary)}>
      <EmptyState icon={CloudOff} title={`${machineOf(summary)?.name} is unreachable`}>
        This session runs there. It opens by itself when that machine is back.
      </EmptyState>
    </Page>
  );
}
