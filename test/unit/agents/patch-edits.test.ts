import { expect, test } from "vitest";
import { editsOfPatch } from "../../../src/agents/patch-edits.ts";

test("a patch gives an edit for each hunk, and names a file that it only deletes", () => {
  const patch = `*** Begin Patch
*** Add File: new.txt
+*** Delete File: only text
*** Update File: src/a b.ts
*** Move to: src/c.ts
@@ function one
 kept
-old
+new
@@
-gone
*** Delete File: old.txt
*** End Patch`;

  expect(editsOfPatch(patch)).toEqual([
    { path: "new.txt", before: "", after: "*** Delete File: only text\n" },
    { path: "src/a b.ts", before: "kept\nold\n", after: "kept\nnew\n" },
    { path: "src/a b.ts", before: "gone\n", after: "" },
    { path: "old.txt", before: "", after: "" },
  ]);
  expect(editsOfPatch("not a patch")).toEqual([]);
});
