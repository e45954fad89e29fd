export { placeAfterKey } from "./keys.ts";
