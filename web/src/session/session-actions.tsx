import { type ChatSummary, chatUri, newId, type SessionState } from "hostler/client";
import { Columns2, MessageSquarePlus } from "lucide-react";
import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useConnection } from "../host/connection.ts";
import { useCommands } from "../palette/commands.ts";
import { paths } from "../paths.ts";
import { chatMenu, sessionMenu } from "../sessions/session-menu.ts";
import { ButtonLink } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { toastError } from "../ui/toast.tsx";
import { useComparisonOf } from "./comparisons.ts";
import { LevelMenu } from "./level-menu.tsx";

interface SessionActionsProps {
  session: string;
  state: SessionState;
  /** The peer chat that is shown, if one is. */
  peer?: ChatSummary;
}

export function SessionActions({ session, state: { title, status, config }, peer }: SessionActionsProps) {
  const connection = useConnection();
  const { client } = connection;
  const comparison = useComparisonOf(session);
  const items = useMemo(() => {
    const addChat = () => {
      const chat = chatUri(newId());
      client
        .request("createChat", { channel: session, chat })
        .then(() => navigate(paths.session(session, { chat })), toastError);
    };
    return [
      { label: "New chat in this session", icon: MessageSquarePlus, onSelect: addChat },
      ...sessionMenu(connection, { resource: session, title, status }),
    ];
  }, [connection, client, session, title, status]);
  useCommands(
    useMemo(() => items.map(({ label, icon, onSelect }) => ({ id: label, label, icon, run: onSelect })), [items]),
  );

  const setLevel = (permissionLevel: string) =>
    void client.dispatch(session, { type: "session/configChanged", config: { permissionLevel } }).catch(toastError);
  return (
    <>
      {comparison && (
        <ButtonLink size="sm" variant="ghost" icon={Columns2} href={paths.compare(comparison)}>
          <span className="wide-only">Compare</span>
        </ButtonLink>
      )}
      {config && <LevelMenu schema={config.schema} level={config.values.permissionLevel} onChange={setLevel} />}
      <Menu label="Session actions" items={[...items, ...(peer ? chatMenu(peer) : [])]} />
    </>
  );
}
