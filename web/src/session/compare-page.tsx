import { useEffect, useMemo } from "react";
import { useSearchParams } from "wouter";
import { sessionOfParam } from "../paths.ts";
import { Boundary } from "../ui/boundary.tsx";
import { lazyView } from "../ui/lazy-view.ts";
import { Page } from "../ui/page.tsx";
import { rememberComparison } from "./comparisons.ts";

const CompareView = lazyView(async () => (await import("../compare/compare-view.tsx")).CompareView);

export function ComparePage() {
  const [query] = useSearchParams();
  const sessions = useMemo(() => [...new Set(query.getAll("s").map(sessionOfParam))], [query]);
  useEffect(() => rememberComparison(sessions), [sessions]);
  return (
    <Page title="Compare">
      <Boundary key={sessions.join()}>
        <CompareView sessions={sessions} />
      </Boundary>
    </Page>
  );
}
