import { Page } from "../ui/page.tsx";
import { AgentList } from "./agent-list.tsx";
import { DemoCard } from "./demo-card.tsx";

export function AgentsPage() {
  return (
    <Page title="Agents" column>
      <AgentList title="On this host" />
      <DemoCard />
    </Page>
  );
}
