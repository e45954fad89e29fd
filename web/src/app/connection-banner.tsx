import { useConnectionStatus } from "../host/connection.ts";
import { Spinner } from "../ui/spinner.tsx";
import styles from "./frame.module.css";

export function ConnectionBanner() {
  const isLost = useConnectionStatus() === "reconnecting";
  // A screen reader announces only what changes in a region that was there before.
  return (
    <div aria-live="polite">
      {isLost && (
        <p className={styles.banner}>
          <Spinner />
          <span>
            <strong>Reconnecting to the host.</strong> Anything you send waits until it is back.
          </span>
        </p>
      )}
    </div>
  );
}
