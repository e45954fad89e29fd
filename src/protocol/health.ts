/** Something about the machine that keeps the host from working. */
export interface HostProblem {
  kind: "diskFull" | "unwritable" | "locked" | "damaged" | "missing" | "tooManyFiles";
  /** Names the cause and the cure, and may hold a path. */
  message: string;
}
