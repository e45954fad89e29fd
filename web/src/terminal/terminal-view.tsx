import { newId, ROOT_CHANNEL, type TerminalState } from "hostler/client";
import { Plus, SquareTerminal, X } from "lucide-react";
import { useRef } from "react";
import { useChannel } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { useQuery } from "../ui/query.ts";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { useAction } from "../ui/use-action.ts";
import { TerminalPane } from "./terminal-pane.tsx";
import styles from "./terminal.module.css";

type Listed = Pick<TerminalState, "title" | "claim" | "lifecycle"> & { resource: string };

const SCHEME = "ahp-terminal:/";
const paramOf = (resource: string): string => resource.replace(SCHEME, "");

export function TerminalView({ session }: { session: string }) {
  const client = useClient();
  const root = useChannel("root", ROOT_CHANNEL);
  const { state, error } = useChannel("session", session);
  const [query, changeQuery] = useQuery();
  const currentTab = useRef<HTMLButtonElement>(null);

  const select = (resource: string) => changeQuery({ terminal: paramOf(resource) }, { replace: true });
  const [create, isCreating] = useAction(async (chat: string) => {
    const channel = SCHEME + newId();
    // The session holds it, so it is found again from any window, and ends with the session.
    await client.request("createTerminal", { channel, claim: { kind: "session", session, chat } });
    select(channel);
  });
  const [dispose] = useAction((channel: string) => client.request("disposeTerminal", { channel }));

  if (error) return <ErrorState error={error} />;
  if (!root.state || !state?.defaultChat) return <Loading />;
  const chat = state.defaultChat;
  const terminals = ((root.state.terminals ?? []) as Listed[]).filter(
    ({ claim }) => claim.kind === "session" && claim.session === session,
  );
  const current = terminals.find(({ resource }) => paramOf(resource) === query.get("terminal")) ?? terminals.at(-1);
  const opening = { icon: Plus, pending: isCreating, onClick: () => create(chat) };

  if (!current) {
    const open = (
      <Button variant="primary" {...opening}>
        New terminal
      </Button>
    );
    return (
      <EmptyState
        icon={SquareTerminal}
        title={query.has("terminal") ? "That terminal has ended" : "No terminal is open"}
        actions={open}
      >
        A terminal runs your shell in this session's folder. It lasts until you close it or the host stops.
      </EmptyState>
    );
  }

  const { status, exitCode } = current.lifecycle;
  return (
    <div className={styles.view}>
      <div className={styles.bar}>
        <ul aria-label="Terminals">
          {terminals.map((terminal, index) => {
            const name = `${terminal.title} ${index + 1}`;
            return (
              <li key={terminal.resource} data-exited={terminal.lifecycle.status === "exited" || undefined}>
                <button
                  type="button"
                  ref={terminal === current ? currentTab : undefined}
                  aria-current={terminal === current}
                  onClick={() => select(terminal.resource)}
                >
                  <SquareTerminal />
                  {name}
                </button>
                <IconButton icon={X} size="sm" label={`Close ${name}`} onClick={() => dispose(terminal.resource)} />
              </li>
            );
          })}
        </ul>
        <IconButton label="New terminal" {...opening} />
        <p className={styles.hint}>
          <kbd>Ctrl</kbd> <kbd>.</kbd> leaves the terminal
        </p>
      </div>
      {status === "exited" && (
        <output className={styles.exit}>
          The shell has exited{exitCode === undefined ? "" : ` with code ${exitCode}`}.
        </output>
      )}
      <TerminalPane key={current.resource} uri={current.resource} onLeave={() => currentTab.current?.focus()} />
    </div>
  );
}
