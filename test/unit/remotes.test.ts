import fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeRemote } from "../../src/fleet/remotes.ts";

test.each([
  "https://forge.invalid/acme/app",
  "https://Forge.invalid/Acme/App.git/",
  "https://me:se/cr@et@forge.invalid:8443/acme/app.git?access_token=secret",
  "ssh://git@forge.invalid:22/acme/app.git",
  "git+ssh://git@forge.invalid/acme/app",
  "git://forge.invalid/acme/app.git",
  "git@forge.invalid:acme/app.git",
  "forge.invalid:/acme/app",
])("%s is the one project", (url) => {
  expect(normalizeRemote(url)).toBe("forge.invalid/acme/app");
});

test.each([
  ["/srv/App.git", "/srv/App"],
  ["file:///srv/App/.git", "/srv/App"],
  ["../app", undefined],
  ["ext::helper --password secret", undefined],
])("%s is %s", (url, remote) => {
  expect(normalizeRemote(url)).toBe(remote);
});

test("no password survives", () => {
  const hidden = (password: string) => normalizeRemote(`https://me:${password}@forge.invalid/acme/app.git`);
  fc.assert(
    fc.property(fc.string(), (password) => hidden(password) === "forge.invalid/acme/app"),
    { seed: 1 },
  );
});
