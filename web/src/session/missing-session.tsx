import { SearchX } from "lucide-react";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState } from "../ui/states.tsx";

export function MissingSession({ reason }: { reason: string }) {
  return (
    <Page title="Session">
      <EmptyState
        icon={SearchX}
        title="This session is not here"
        actions={<ButtonLink href="/">All sessions</ButtonLink>}
      >
        {reason}
      </EmptyState>
    </Page>
  );
}
