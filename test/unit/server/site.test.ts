import fc from "fast-check";
import { expect, test } from "vitest";
import { Site } from "../../../src/server/site.ts";

const local = new Site({ listen: "127.0.0.1" });
const proxied = new Site({ listen: "127.0.0.1", publicUrl: "https://Agents.example.com:443/" });
const exposed = new Site({ listen: "0.0.0.0" });

test.each([
  [local, "localhost:9", undefined, true],
  [local, "[::1]:7717", "http://[::1]:7717", true],
  [local, "LOCALHOST", "http://127.0.0.1:8080", true],
  [local, "", undefined, false],
  [local, "192.0.2.1:7717", undefined, false],
  [local, "127.0.0.1.pages.example", undefined, false],
  [local, "localhost; script-src *", undefined, false],
  [local, "localhost", "null", false],
  [local, "localhost", "", false],
  [local, "localhost", "http://localhost.pages.example", false],
  [local, "localhost", "http://localhost@pages.example", false],
  [proxied, "agents.example.com", "https://agents.example.com", true],
  [proxied, "127.0.0.1:7717", "https://agents.example.com", true],
  [proxied, "agents.example.com", "https://agents.example.com:8443", false],
  [proxied, "evil.agents.example.com", undefined, false],
  [exposed, "192.0.2.1:7717", "https://192.0.2.1:7717", true],
  [exposed, "192.0.2.1:7717", "https://192.0.2.2:7717", false],
  [exposed, "pages.example", "https://pages.example", false],
])("case %#: Host and Origin", (site, host, origin, isLetIn) => {
  expect(site.refusal({ host, origin }) === undefined).toBe(isLetIn);
});

test("no other site's name passes as Host or as Origin", () => {
  const property = fc.property(fc.domain(), (name) => {
    for (const site of [local, proxied, exposed]) {
      expect(site.refusal({ host: name })).toMatch(/Host/);
      expect(site.refusal({ host: "localhost", origin: `https://${name}` })).toMatch(/Origin/);
    }
  });
  fc.assert(property, { seed: 1 });
});
