import { counted, formatAge, type Importable } from "hostler/client";
import { Import } from "lucide-react";
import { useEffect, useState } from "react";
import { useAgentName } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { folderName } from "../host/folders.ts";
import { useRequest } from "../host/request.ts";
import { paths } from "../paths.ts";
import { titleOf } from "../sessions/facts.ts";
import { matcher } from "../sessions/search.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Item, Items, Note, Problem, Section } from "../ui/section.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { useStore } from "../ui/store.ts";
import { ImportReport } from "./import-report.tsx";
import styles from "./import.module.css";
import { importAll, isDue, progress } from "./importing.ts";

const PAGE_SIZE = 50;

export function ImportPage() {
  const { data, error, reload } = useRequest("x-hostler/importable", {});
  const run = useStore(progress);
  const isBusy = run?.current !== undefined;
  useEffect(() => (isBusy ? reload : undefined), [isBusy, reload]);
  return (
    <Page title="Import" column>
      {run && <ImportReport {...run} />}
      {error && <ErrorState error={error} onRetry={reload} />}
      {!error && !data && <Loading label="Looking for conversations" />}
      {data?.items.length === 0 && (
        <EmptyState icon={Import} title="There is nothing to import">
          Conversations that you begin in an agent’s own CLI, on the host’s machine, show here.
        </EmptyState>
      )}
      {!!data?.items.length && <Conversations items={data.items} isBusy={isBusy} />}
      {!!data?.problems.length && (
        <Section title="Files that cannot be read">
          {data.problems.map((problem) => (
            <Problem key={problem}>{problem}</Problem>
          ))}
        </Section>
      )}
    </Page>
  );
}

function Conversations({ items, isBusy }: { items: Importable[]; isBusy: boolean }) {
  const client = useClient();
  const [query, setQuery] = useState("");
  const [shown, setShown] = useState(PAGE_SIZE);
  const matches = matcher(query);
  const found = items.filter(({ title, folder, provider }) => matches(`${title} ${folder} ${provider}`));
  const due = found.filter(isDue);
  return (
    <Section title="From the agents’ own CLIs">
      <Note>Each becomes a session that you can search and go on with. The originals are only read.</Note>
      <div className={styles.tools}>
        <input
          type="search"
          aria-label="Filter conversations"
          placeholder="Filter by title, folder or agent"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        <Button
          variant="primary"
          icon={Import}
          disabled={due.length === 0}
          pending={isBusy}
          onClick={() => void importAll(client, due)}
        >
          {due.length > 0 ? `Import ${counted(due.length, "conversation")}` : "Nothing new"}
        </Button>
      </div>
      {found.length > 0 ? (
        <Items>
          {found.slice(0, shown).map((item) => (
            <Conversation key={item.file} item={item} isBusy={isBusy} />
          ))}
        </Items>
      ) : (
        <Note>None of them matches.</Note>
      )}
      {found.length > shown && <Button onClick={() => setShown(shown + PAGE_SIZE)}>Show more</Button>}
    </Section>
  );
}

function Conversation({ item, isBusy }: { item: Importable; isBusy: boolean }) {
  const client = useClient();
  const { provider, folder, modifiedAt, state, session } = item;
  const title = (
    <>
      {titleOf(item)}
      {state === "grown" && <Badge tone="accent">Has new turns</Badge>}
      {state === "imported" && <Badge tone="success">Imported</Badge>}
      {state === "deleted" && <Badge>Deleted here</Badge>}
    </>
  );
  const action =
    session && !isDue(item) ? (
      <ButtonLink size="sm" variant="ghost" href={paths.session(session)}>
        Open
      </ButtonLink>
    ) : (
      <Button size="sm" disabled={isBusy} onClick={() => void importAll(client, [item])}>
        Import
      </Button>
    );
  return (
    <Item label={titleOf(item)} icon={<AgentMark provider={provider} />} title={title} actions={action}>
      <p title={folder}>{[useAgentName(provider), folderName(folder), formatAge(modifiedAt)].join(" · ")}</p>
    </Item>
  );
}
