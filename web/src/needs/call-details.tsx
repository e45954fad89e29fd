import { type PendingCall, plainText } from "hostler/client";
import styles from "./forms.module.css";

export function CallDetails({ call }: { call: PendingCall }) {
  return <pre className={styles.details}>{plainText(call.invocationMessage)}</pre>;
}
