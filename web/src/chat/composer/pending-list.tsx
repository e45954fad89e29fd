// The messages that have not reached the agent: those in the host's queue, then those that the host has yet to take.
import { type ClientAction, type PendingKind, type PendingMessage } from "hostler/client";
import {
  ArrowDown,
  ArrowUp,
  CloudOff,
  CornerDownRight,
  ListEnd,
  Pencil,
  Play,
  RotateCw,
  TriangleAlert,
  X,
} from "lucide-react";
import { memo } from "react";
import { useClient, useConnectionStatus } from "../../host/connection.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import { isFromPerson, senderName } from "../sender.ts";
import { beginEdit, restoreDraft } from "./draft.ts";
import styles from "./pending-list.module.css";
import { sendAgain, type Unsent, useUnsent, withdraw } from "./unsent.ts";

const PREVIEW_LENGTH = 200;

interface PendingListProps {
  queued?: PendingMessage[];
  steering?: PendingMessage;
  isRunning: boolean;
  /** After a stop, the queue waits for the person. */
  isHeld: boolean;
}

export const PendingList = memo(function PendingList({ queued = [], steering, isRunning, isHeld }: PendingListProps) {
  const client = useClient();
  const { chat } = useChat();
  const order = queued.map(({ id }) => id);
  const unsent = useUnsent().filter(
    (each) => each.chat === chat && each.id !== steering?.id && !order.includes(each.id),
  );
  const [resume] = useAction(() => client.request("x-hostler/resumeInbox", { target: chat }));
  const isWaiting = queued.length > 0 || steering !== undefined;
  if (!isWaiting && unsent.length === 0) return null;
  return (
    <div className={styles.pending}>
      {isHeld && isWaiting && (
        <p className={styles.item}>
          <span className={styles.note}>The queue is paused, since the last turn was stopped.</span>
          <Button size="sm" icon={Play} onClick={() => resume()}>
            Run the queue
          </Button>
        </p>
      )}
      <ol aria-label="Waiting messages">
        {steering && <Waiting pending={steering} kind="steering" order={[]} canSteer={false} />}
        {queued.map((pending) => (
          <Waiting key={pending.id} pending={pending} kind="queued" order={order} canSteer={isRunning} />
        ))}
        {unsent.map((each) => (
          <NotYetSent key={each.id} unsent={each} />
        ))}
      </ol>
    </div>
  );
});

const previewOf = ({ text, attachments }: { text: string; attachments?: { label: string }[] }): string =>
  text.slice(0, PREVIEW_LENGTH) || (attachments ?? []).map(({ label }) => label).join(", ");

interface WaitingProps {
  pending: PendingMessage;
  kind: PendingKind;
  order: string[];
  canSteer: boolean;
}

function Waiting({ pending: { id, message }, kind, order, canSteer }: WaitingProps) {
  const client = useClient();
  const { chat } = useChat();
  const [dispatch] = useAction((action: ClientAction) => client.dispatch(chat, action));
  const isOwn = isFromPerson(message);
  const place = order.indexOf(id);
  const moveTo = (to: number) =>
    dispatch({ type: "chat/queuedMessagesReordered", order: order.toSpliced(place, 1).toSpliced(to, 0, id) });
  return (
    <li className={styles.item}>
      {kind === "steering" ? <CornerDownRight /> : <ListEnd />}
      <span className={styles.text}>
        {!isOwn && <strong>{senderName(message)}: </strong>}
        {previewOf(message)}
      </span>
      <small>{kind === "steering" ? "Steering" : "Queued"}</small>
      {kind === "queued" && (
        <Menu
          label="Change the queued message"
          size="sm"
          items={[
            isOwn && { label: "Edit", icon: Pencil, onSelect: () => beginEdit(chat, { kind, id }, message) },
            isOwn &&
              canSteer && {
                label: "Steer with it now",
                icon: CornerDownRight,
                onSelect: () => dispatch({ type: "chat/pendingMessageSet", kind: "steering", id, message }),
              },
            { label: "Move up", icon: ArrowUp, disabled: place === 0, onSelect: () => moveTo(place - 1) },
            {
              label: "Move down",
              icon: ArrowDown,
              disabled: place === order.length - 1,
              onSelect: () => moveTo(place + 1),
            },
          ]}
        />
      )}
      <IconButton
        size="sm"
        icon={X}
        label="Remove"
        onClick={() => dispatch({ type: "chat/pendingMessageRemoved", kind, id })}
      />
    </li>
  );
}

function NotYetSent({ unsent }: { unsent: Unsent }) {
  const client = useClient();
  const isConnected = useConnectionStatus() === "connected";
  const { chat, draft, problem } = unsent;
  const takeBack = () => {
    withdraw(unsent);
    restoreDraft(chat, draft);
  };
  return (
    <li className={styles.item}>
      {problem ? <TriangleAlert className={styles.problem} /> : isConnected ? <Spinner /> : <CloudOff />}
      <span className={styles.text}>
        {previewOf(draft)}
        {problem && (
          <span role="alert" className={styles.problem}>
            Not sent. {problem}
          </span>
        )}
      </span>
      {problem ? (
        <>
          <IconButton size="sm" icon={RotateCw} label="Send again" onClick={() => sendAgain(client, unsent)} />
          <IconButton size="sm" icon={Pencil} label="Take it back to edit" onClick={takeBack} />
        </>
      ) : (
        <small>{isConnected ? "Sending" : "Sends when reconnected"}</small>
      )}
    </li>
  );
}
