import fc from "fast-check";
import { expect, test } from "vitest";
import { negotiateVersion } from "../../../src/protocol/versions.ts";
import { parseFrame } from "../../../src/server/frames.ts";

test("any text is a call, a response or a broken frame with a JSON-RPC code", () => {
  const message = fc.record(
    { id: fc.jsonValue(), method: fc.jsonValue(), params: fc.jsonValue() },
    { requiredKeys: [] },
  );
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    message.map((each) => JSON.stringify(each)),
  );
  const property = fc.property(text, (each) => {
    const frame = parseFrame(each);
    if (frame.kind === "call") expect(typeof frame.method).toBe("string");
    if (frame.kind === "broken") expect([-32700, -32600, -32602]).toContain(frame.error.code);
  });
  fc.assert(property, { seed: 11, numRuns: 2000 });
});

test("params nested past the limit are refused with the request's id", () => {
  const frame = parseFrame(`{"id":7,"method":"ping","params":${"[".repeat(100_000)}${"]".repeat(100_000)}}`);
  expect(frame).toMatchObject({ kind: "broken", id: 7, error: { message: expect.stringContaining("64 levels") } });
});

test.each([
  [["0.9.0", "1.0.0", "0.10.0"], "1.0.0"],
  [["1.2.0", "1.0.0"], "1.0.0"],
  [["0.9.0", "0.10.0"], "0.10.0"],
  [["0.9.0", "0.9.12", "0.9.2"], "0.9.12"],
  [["2.0.0", "1.9.0", "1.10.0", "0.9.0"], "1.10.0"],
])("of %j, the version is %s", (offered, agreed) => {
  expect(negotiateVersion(offered)).toBe(agreed);
});
