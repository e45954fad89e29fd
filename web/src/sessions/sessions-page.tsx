import type { SessionSummary } from "hostler/client";
import { Archive, Layers, Plus, SearchX, TextSearch } from "lucide-react";
import { type KeyboardEvent, useDeferredValue, useMemo, useRef } from "react";
import { useConnection } from "../host/connection.ts";
import { useSessions } from "../host/sessions.ts";
import { paths } from "../paths.ts";
import { ButtonLink } from "../ui/button.tsx";
import { moveFocus, shortcutOf, stepOf } from "../ui/keys.ts";
import { lazyView } from "../ui/lazy-view.ts";
import { Page } from "../ui/page.tsx";
import { useQuery } from "../ui/query.ts";
import { SearchBar } from "../ui/search-bar.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { Segmented } from "../ui/tabs.tsx";
import { useKeydown } from "../ui/use-keydown.ts";
import { isActive, isArchived } from "./facts.ts";
import { matcher, wordsOf } from "./search.ts";
import { ROW_LINKS, SessionList } from "./session-list.tsx";
import styles from "./sessions-page.module.css";

const Welcome = lazyView(async () => (await import("../agents/welcome.tsx")).Welcome);

const FILTERS = [
  { value: "open", label: "Open", keeps: (session: SessionSummary) => !isArchived(session) },
  { value: "active", label: "Active", keeps: isActive },
  { value: "archived", label: "Archived", keeps: isArchived },
] as const;

type Filter = (typeof FILTERS)[number];

export function SessionsPage() {
  const { sessions, isComplete } = useSessions();
  if (isComplete && sessions.size === 0) return <Welcome />;
  const newSession = (
    <ButtonLink href="/new" variant="primary" size="sm" icon={Plus}>
      New
    </ButtonLink>
  );
  return (
    <Page title="Sessions" actions={newSession}>
      <Browser />
    </Page>
  );
}

function Browser() {
  const [params, setParams] = useQuery();
  const query = params.get("q") ?? "";
  const filter = FILTERS.find(({ value }) => value === params.get("show")) ?? FILTERS[0];
  const results = useRef<HTMLDivElement>(null);

  const enterList = (event: Pick<KeyboardEvent, "preventDefault">) => {
    if (results.current && moveFocus(results.current, ROW_LINKS, 0)) event.preventDefault();
  };
  useKeydown((event) => {
    if (stepOf(shortcutOf(event)) && !(event.target instanceof HTMLInputElement)) enterList(event);
  });

  return (
    <>
      <SearchBar
        label="Search sessions"
        placeholder="Search by title, project, agent or model"
        value={query}
        onChange={(q) => setParams({ q: q || undefined }, { replace: true })}
        onLeave={enterList}
      >
        <Segmented
          label="Show"
          options={FILTERS}
          value={filter.value}
          onChange={(show) => setParams({ show }, { replace: true })}
        />
      </SearchBar>
      {query.trim() && (
        <ButtonLink href={paths.search(query)} variant="ghost" size="sm" icon={TextSearch} className={styles.deeper}>
          Search inside all conversations
        </ButtonLink>
      )}
      <div ref={results} className={styles.results}>
        <Results query={useDeferredValue(query.trim())} filter={filter} />
      </div>
    </>
  );
}

function Results({ query, filter }: { query: string; filter: Filter }) {
  const { reload } = useConnection().sessions;
  const { sessions, isComplete, error } = useSessions();
  const shown = useMemo(() => {
    const matches = matcher(query);
    return [...sessions.values()].filter((session) => filter.keeps(session) && (!query || matches(wordsOf(session))));
  }, [sessions, query, filter]);

  if (error) return <ErrorState title="The sessions could not be listed" error={error} onRetry={reload} />;
  if (shown.length > 0) {
    return <SessionList key={filter.value + query} place="page" sessions={shown} unfolded={!!query} />;
  }
  if (!isComplete) return <Loading />;
  if (query) {
    return (
      <EmptyState icon={SearchX} title="No session matches">
        Nothing among the {filter.value} sessions has “{query}” in its title, project, agent or model.
      </EmptyState>
    );
  }
  return filter.value === "archived" ? (
    <EmptyState icon={Archive} title="Nothing is archived">
      Archiving a session takes it off the list, and keeps its history.
    </EmptyState>
  ) : (
    <EmptyState
      icon={Layers}
      title={`No ${filter.value} sessions`}
      actions={<ButtonLink href="/new">Start a session</ButtonLink>}
    />
  );
}
