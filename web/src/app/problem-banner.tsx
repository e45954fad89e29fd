import { TriangleAlert } from "lucide-react";
import { useHostStatus } from "../host/status.ts";
import { WithCommands } from "../ui/with-commands.tsx";
import styles from "./frame.module.css";

/** What is wrong with the host's machine, such as a full disk. */
export function ProblemBanner() {
  const problem = useHostStatus().data?.problem;
  if (!problem) return null;
  return (
    <p role="alert" className={styles.problem}>
      <TriangleAlert />
      <span>
        <WithCommands text={problem.message} />
      </span>
    </p>
  );
}
