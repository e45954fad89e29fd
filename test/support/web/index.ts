export { expectAccessible, screenshots } from "./looks.ts";
export { expectFocused, openPage, sessionPath } from "./page.ts";
