/** A host keeps the environment that it was started with, and there is no command that restarts it. */
export const RESTART_HOST = "restart the host (`hostler stop`, then `hostler`)";
