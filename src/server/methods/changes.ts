import { invoke } from "../../host/changes/operations.ts";
import { filesPage, patchPage } from "../../host/changes/pages.ts";
import { changesetAt, withTurnIds } from "../../host/changes/ranges.ts";
import type { ChangeRequests } from "../../protocol/requests/changes.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import type { Handlers } from "./handlers.ts";

const PATCH_PAGE_BYTES = 3 * MEGABYTE;

export const CHANGE_HANDLERS: Handlers<keyof ChangeRequests> = {
  invokeChangesetOperation: async ({ channel, ...request }, { host }) => ({
    message: await invoke(host, changesetAt(host, channel), request),
  }),
  "x-hostler/changes": ({ channel, cursor }, { host }) =>
    filesPage(host, withTurnIds(host, changesetAt(host, channel)), cursor),
  async "x-hostler/patch"({ channel, cursor, binary }, { host }) {
    const changeset = withTurnIds(host, changesetAt(host, channel));
    const page = await patchPage(host, changeset, { cursor, binary, maxBytes: PATCH_PAGE_BYTES });
    return {
      data: page.data.toString("base64"),
      leftOut: page.leftOut,
      nextCursor: page.cursorAfter(page.data.length),
    };
  },
};
