import { counted, type ParamsOf } from "hostler/client";
import { SearchX, TextSearch } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useRequest } from "../host/request.ts";
import { Button } from "../ui/button.tsx";
import { moveFocus, shortcutOf, stepOf } from "../ui/keys.ts";
import { Page } from "../ui/page.tsx";
import { useQuery } from "../ui/query.ts";
import { SearchBar } from "../ui/search-bar.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { useKeydown } from "../ui/use-keydown.ts";
import { FilterFields, useFilters } from "./filters.tsx";
import { Hit } from "./hit.tsx";
import styles from "./search.module.css";

const PAGE_SIZE = 30;
const TYPING_PAUSE_MS = 150;
const INDEXING_POLL_MS = 1500;

const INDEXING = {
  underWay: "Older turns are still being indexed, so more may be found.",
  failed: "Some turns cannot be searched, since the host cannot write its index.",
};

export function SearchPage() {
  const [address, setAddress] = useQuery();
  const typed = address.get("q") ?? "";
  const filters = useFilters("all");
  const query = useSettled(typed.trim());
  const results = useRef<HTMLDivElement>(null);

  const move = (event: Pick<KeyboardEvent, "preventDefault">, step = 0) => {
    if (results.current && moveFocus(results.current, "a, button", step)) event.preventDefault();
  };
  useKeydown((event) => {
    const step = stepOf(shortcutOf(event));
    if (step) move(event, step);
  });

  return (
    <Page title="Search">
      <SearchBar
        autoFocus
        label="Search conversations"
        placeholder="Search all conversations"
        value={typed}
        onChange={(q) => setAddress({ q: q || undefined }, { replace: true })}
        onLeave={move}
      >
        <FilterFields {...filters} />
      </SearchBar>
      <div ref={results} className={styles.results}>
        {query ? (
          <Hits params={{ ...filters.params, query, limit: PAGE_SIZE }} />
        ) : (
          <EmptyState icon={TextSearch} title="Find anything that was said">
            Titles, messages, replies and tool calls, in archived sessions too. Put words in quotes to find them side by
            side.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}

/** One page of hits, followed on request by the next. */
function Hits({ params }: { params: ParamsOf<"x-hostler/search"> }) {
  const { data, latest, error, reload } = useRequest("x-hostler/search", params);
  const [extended, setExtended] = useState<string>();
  const question = JSON.stringify(params);
  useEffect(() => {
    if (data?.indexing !== "underWay") return;
    const timer = setTimeout(reload, INDEXING_POLL_MS);
    return () => clearTimeout(timer);
  }, [data, reload]);

  if (error) return <ErrorState title="The search failed" error={error} onRetry={reload} />;
  if (!latest) return <Loading label="Searching" />;
  const { hits, nextCursor, indexing, unanswered } = latest;
  const missing = unanswered && ` These machines did not answer, and were not searched: ${unanswered.join(", ")}.`;
  const isFirst = params.cursor === undefined;
  if (isFirst && hits.length === 0 && !nextCursor) {
    return (
      <EmptyState icon={SearchX} title="Nothing was found">
        <output>
          {indexing ? INDEXING[indexing] : "No turn has all of those words. Try fewer, or wider filters."}
          {missing}
        </output>
      </EmptyState>
    );
  }
  return (
    <>
      {isFirst && (
        <output className={styles.count}>
          {nextCursor ? `The best ${hits.length} results` : counted(hits.length, "result")}
          {indexing ? `. ${INDEXING[indexing]}` : missing && "."}
          {missing}
        </output>
      )}
      <ul aria-label="Results" aria-busy={!data} className={styles.hits}>
        {hits.map((hit) => (
          <Hit key={`${hit.chat} ${hit.turn?.id}`} hit={hit} />
        ))}
      </ul>
      {data?.nextCursor &&
        (extended === question ? (
          <Hits params={{ ...params, cursor: data.nextCursor }} />
        ) : (
          <Button className={styles.more} onClick={() => setExtended(question)}>
            Show more
          </Button>
        ))}
    </>
  );
}

/** The text, once the typing has paused. */
function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
