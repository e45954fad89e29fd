import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { useRequest } from "../host/request.ts";
import { WithCommands } from "../ui/command-line.tsx";
import { useIsVisible } from "../ui/visibility.ts";
import styles from "./frame.module.css";

/** The host does not announce a problem, or its end. */
const POLL_MS = 10_000;

/** What is wrong with the host's machine, such as a full disk. */
export function ProblemBanner() {
  const { latest, reload } = useRequest("x-hostler/status", useIsVisible() ? {} : undefined);
  useEffect(() => {
    const timer = setInterval(reload, POLL_MS);
    return () => clearInterval(timer);
  }, [reload]);
  if (!latest?.problem) return null;
  return (
    <p role="alert" className={styles.problem}>
      <TriangleAlert />
      <span>
        <WithCommands text={latest.problem.message} />
      </span>
    </p>
  );
}
