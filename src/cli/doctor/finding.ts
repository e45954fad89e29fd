export interface Finding {
  check: string;
  /** A warning leaves Hostler usable. */
  state: "ok" | "warning" | "problem";
  /** What was found and, unless it is well, how to mend it. */
  message: string;
}

const finding =
  (state: Finding["state"]) =>
  (check: string, message: string): Finding => ({ check, state, message });

export const ok = finding("ok");
export const warning = finding("warning");
export const problem = finding("problem");
