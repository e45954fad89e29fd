import type { SessionSummary } from "hostler/client";
import { ChevronRight, Search } from "lucide-react";
import { useMemo, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useSessions } from "../host/sessions.ts";
import { paths } from "../paths.ts";
import { isArchived, phaseOf, titleOf } from "../sessions/facts.ts";
import { matcher, newestFirst, wordsOf } from "../sessions/search.ts";
import { PhaseIcon } from "../ui/phase-icon.tsx";
import { type Choice, Picker } from "../ui/picker.tsx";
import { useStore } from "../ui/store.ts";
import { type Command, commandLists } from "./commands.ts";

const MATCHES_SHOWN = 30;
const RECENT_SHOWN = 5;

export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const commands = useStore(commandLists).flat();
  const { sessions } = useSessions();
  const found = useMemo(() => {
    const matches = matcher(query);
    return [...sessions.values()]
      .filter((session) => (query ? matches(wordsOf(session)) : !isArchived(session)))
      .sort(newestFirst)
      .slice(0, query ? MATCHES_SHOWN : RECENT_SHOWN)
      .map(sessionChoice);
  }, [sessions, query]);
  const matches = matcher(query);
  const offered = commands.filter(({ label }) => matches(label)).map(commandChoice);
  return (
    <Picker
      label="Command palette"
      placeholder="Search, or type a command"
      query={query}
      onQuery={setQuery}
      choices={query ? [...offered, ...found, searchChoice(query)] : [...found, ...offered]}
      onClose={onClose}
    />
  );
}

const commandChoice = ({ id, label, icon: Icon = ChevronRight, shortcut, run }: Command): Choice => ({
  id,
  label,
  icon: <Icon />,
  detail: shortcut && <kbd>{shortcut}</kbd>,
  onPick: run,
});

const searchChoice = (query: string): Choice => ({
  id: "search",
  label: `Search all conversations for “${query}”`,
  icon: <Search />,
  onPick: () => navigate(paths.search(query)),
});

const sessionChoice = (session: SessionSummary): Choice => ({
  id: session.resource,
  label: titleOf(session),
  icon: <PhaseIcon phase={phaseOf(session)} />,
  detail: [session.project?.displayName, isArchived(session) && "archived"].filter(Boolean).join(" · "),
  onPick: () => navigate(paths.session(session.resource)),
});
