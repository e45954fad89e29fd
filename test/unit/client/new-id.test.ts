import { expect, test } from "vitest";
import { newId } from "../../../src/client/index.ts";

test("ids are distinct version 4 UUIDs", () => {
  const ids = Array.from({ length: 200 }, newId);

  for (const id of ids) expect(id).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect(new Set(ids).size).toBe(ids.length);
});
