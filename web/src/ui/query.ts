import { useSearchParams } from "wouter";

type QueryChanges = Record<string, string | undefined>;

/** The address's query, and a way to change some of it. `undefined` removes a parameter. */
export function useQuery(): [URLSearchParams, (changes: QueryChanges, options?: { replace?: boolean }) => void] {
  const [query, setQuery] = useSearchParams();
  const change = (changes: QueryChanges, options?: { replace?: boolean }) => {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) next.delete(name);
      else next.set(name, value);
    }
    setQuery(next, options);
  };
  return [query, change];
}
