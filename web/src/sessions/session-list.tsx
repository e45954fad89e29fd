import { clsx } from "clsx";
import type { SessionSummary } from "hostler/client";
import { ChevronDown, ChevronRight, Plus } from "lucide-react";
import { type KeyboardEvent, useMemo } from "react";
import { VList } from "virtua";
import { paths } from "../paths.ts";
import { ButtonLink } from "../ui/button.tsx";
import { moveFocus, shortcutOf, stepOf } from "../ui/keys.ts";
import { useNow } from "../ui/now.ts";
import { useStored } from "../ui/stored.ts";
import { type Row, rowsOf } from "./rows.ts";
import styles from "./session-list.module.css";
import { ChatRow, SessionRow } from "./session-row.tsx";

export const ROW_LINKS = "[data-row]";

const NONE: string[] = [];
const MINUTE_MS = 60_000;

interface SessionListProps {
  sessions: SessionSummary[];
  /** The sidebar's rows hold only a state and a title. */
  place: "page" | "sidebar";
  /** The results of a search are never folded away. */
  unfolded?: boolean;
  /** The URI of the session or peer chat that is open. */
  current?: string;
}

/** Only the rows in view are mounted. */
export function SessionList({ sessions, place, unfolded, current }: SessionListProps) {
  const [folded, setFolded] = useStored(`folded-in-${place}`, NONE);
  const rows = useMemo(() => rowsOf(sessions, unfolded ? NONE : folded), [sessions, unfolded, folded]);
  const now = useNow(MINUTE_MS);
  const toggle = (key: string) =>
    setFolded(folded.includes(key) ? folded.filter((each) => each !== key) : [...folded, key]);
  return (
    <VList data={rows} className={clsx(styles.list, styles[place])} onKeyDown={onListKey}>
      {(row) => {
        if (row.kind === "project") return <ProjectRow key={row.key} row={row} onToggle={() => toggle(row.key)} />;
        const shared = { session: row.session, depth: row.depth, isCurrent: row.key === current };
        if (row.kind === "chat") return <ChatRow key={row.key} {...shared} chat={row.chat} />;
        return <SessionRow key={row.key} {...shared} now={place === "page" ? now : undefined} />;
      }}
    </VList>
  );
}

function onListKey(event: KeyboardEvent<HTMLElement>): void {
  const step = stepOf(shortcutOf(event));
  if (step && moveFocus(event.currentTarget, ROW_LINKS, step)) event.preventDefault();
}

function ProjectRow({ row, onToggle }: { row: Extract<Row, { kind: "project" }>; onToggle: () => void }) {
  const { project, count, isFolded } = row;
  const name = project?.displayName ?? "No project";
  return (
    <div className={styles.project}>
      <button type="button" aria-expanded={!isFolded} onClick={onToggle}>
        {isFolded ? <ChevronRight /> : <ChevronDown />}
        <span className={styles.title}>{name}</span>
        <small>{count}</small>
      </button>
      {project && (
        <ButtonLink
          className={styles.onHover}
          variant="ghost"
          size="sm"
          icon={Plus}
          aria-label={`New session in ${name}`}
          href={paths.newSession(project.uri)}
        />
      )}
    </div>
  );
}
