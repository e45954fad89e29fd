import { approve, Choice, deny, type PendingCall, plainText } from "hostler/client";
import { type MouseEvent, useState } from "react";
import { revealed } from "../chat/tools/revealed.ts";
import { ToolInput } from "../chat/tools/tool-input.tsx";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./forms.module.css";

interface ApprovalFormProps {
  chat: string;
  turnId: string;
  call: PendingCall;
}

export function ApprovalForm({ chat, turnId, call }: ApprovalFormProps) {
  const client = useClient();
  const [reason, setReason] = useState("");
  const need = { chat, turnId, toolCall: call };
  const [allow, isAllowing] = useAction((choice: string) => approve(client, need, choice));
  const [refuse, isRefusing] = useAction(() => deny(client, need, reason.trim() || undefined));
  const wider = call.options?.filter(({ id, kind }) => kind === "approve" && id !== Choice.allowOnce) ?? [];
  const title = revealed(plainText(call.confirmationTitle ?? call.displayName));
  const details = revealed(plainText(call.invocationMessage));
  const pending = isAllowing || isRefusing;
  // The second half of a double click would land on the call that takes this one's place.
  const allowOnClick = (choice: string) => (event: MouseEvent) => event.detail < 2 && allow(choice);
  return (
    <div className={styles.form}>
      <p className={styles.title}>{title}</p>
      {/* A host tool's message says all that it will do. A runtime's only repeats the title. */}
      {details === title ? <ToolInput call={call} /> : <p className={styles.details}>{details}</p>}
      <div data-replies className={styles.buttons}>
        <Button variant="primary" data-key="a" pending={pending} onClick={allowOnClick(Choice.allowOnce)}>
          Allow
        </Button>
        {wider.map(({ id, label }) => (
          <Button key={id} className={styles.wrapping} disabled={pending} onClick={allowOnClick(id)}>
            {label}
          </Button>
        ))}
        <Form className={styles.denial} onSubmit={refuse}>
          <Button type="submit" data-key="d" disabled={pending}>
            Deny
          </Button>
          <input
            aria-label="Reason for denying"
            placeholder="with a reason, if you like"
            value={reason}
            onChange={({ target }) => setReason(target.value)}
          />
        </Form>
      </div>
    </div>
  );
}
