declare module "*.module.css" {
  const classes: Record<string, string>;
  export default classes;
}

declare module "*.css";

/** Set by the build. */
declare const HIGHLIGHT_WORKER_URL: string;
