// A confirmation's `edits`, from which VS Code draws its diff. It reads both sides by reference.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { TextEdit } from "../protocol/extensions.ts";
import type { ToolCallPrompt } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import { storeContent } from "./contents.ts";
import type { Host } from "./host.ts";
import { sessionOf } from "./targets.ts";

const BETWEEN_PASSAGES = "⋮\n";

/** Each file's sides are the passages that change. Only the runtime knows where in the file it will find them. */
export function previewOf(host: Host, chat: Chat, edits: TextEdit[] = []): ToolCallPrompt["edits"] {
  // VS Code shows these in place of the call's input, which alone tells of a file that is only deleted or moved.
  if (edits.length === 0 || edits.some(({ before, after }) => !before && !after)) return undefined;
  const items = [...new Set(edits.map(({ path }) => path))].map((path) => {
    const file = resolve(sessionOf(host, chat).cwd, path);
    const passages = edits.filter((edit) => edit.path === path);
    const side = (which: "before" | "after") => ({
      uri: pathToFileURL(file).href,
      content: storeContent(
        host,
        chat.sessionId,
        Buffer.from(passages.map((each) => each[which]).join(BETWEEN_PASSAGES)),
      ),
    });
    const isNew = !existsSync(file) && passages.every(({ before }) => !before);
    return { before: isNew ? undefined : side("before"), after: side("after") };
  });
  return { items };
}
