// Reads the patches that OpenAI's models write, whichever runtime applies them.
import type { TextEdit } from "../protocol/extensions.ts";

const FILE_HEADER = /^\s*\*\*\* *(?:Add|Update|Delete) File:(.*)$/im;

export function editsOfPatch(patch: string): TextEdit[] {
  const [, ...pathsAndBodies] = patch.split(FILE_HEADER);
  return pathsAndBodies.flatMap((path, index) =>
    index % 2 === 0 ? editsOfHunks(path.trim(), pathsAndBodies[index + 1] ?? "") : [],
  );
}

/** One edit for each hunk. A file that is only deleted or moved gets an empty one, so that it is still named. */
export function editsOfHunks(path: string, hunks: string): TextEdit[] {
  const edits = hunks.split(/^@@.*$/m).flatMap((hunk) => {
    const lines = hunk.split("\n");
    const side = (sign: string) =>
      lines.flatMap((line) => (line.startsWith(sign) || line.startsWith(" ") ? `${line.slice(1)}\n` : [])).join("");
    const edit = { path, before: side("-"), after: side("+") };
    return edit.before || edit.after ? edit : [];
  });
  return edits.length > 0 ? edits : [{ path, before: "", after: "" }];
}
