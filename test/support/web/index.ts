export { expectAccessible, screenshots } from "./looks.ts";
export { openPage, sessionPath } from "./page.ts";
