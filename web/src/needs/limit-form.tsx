import type { LimitReached } from "hostler/client";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./forms.module.css";

/** The message ends with the commands that do what these buttons do. */
const COMMAND_LINE_CURE = / The user can raise it with .*$/s;

export function LimitForm({ limit }: { limit: LimitReached }) {
  const client = useClient();
  const [extend, isExtending] = useAction(() => client.request("x-hostler/extendTask", { target: limit.task }));
  const [stop, isStopping] = useAction(() => client.request("x-hostler/stopTask", { target: limit.task }));
  return (
    <div className={styles.form}>
      <p>{limit.message.replace(COMMAND_LINE_CURE, "")}</p>
      <div data-replies className={styles.buttons}>
        <Button variant="primary" data-key="a" pending={isExtending} onClick={() => extend()}>
          Double the limit
        </Button>
        <Button data-key="d" pending={isStopping} onClick={() => stop()}>
          Stop the task
        </Button>
      </div>
    </div>
  );
}
