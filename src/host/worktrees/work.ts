// All that runs git, which is loaded when the first worktree needs it.
export { bringBack } from "./bring-back.ts";
export { carryOutMoves } from "./moves.ts";
export { setUp } from "./set-up.ts";
export { settle } from "./settle.ts";
