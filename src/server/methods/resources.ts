import { readContent } from "../../host/contents.ts";
import type { ResourceRequests } from "../../protocol/requests/resources.ts";
import type { Handlers } from "./handlers.ts";

export const RESOURCE_HANDLERS: Handlers<keyof ResourceRequests> = {
  resourceRead: ({ uri, encoding }, { host }) => readContent(host, uri, encoding),
};
