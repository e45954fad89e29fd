import { once } from "node:events";
import { expect, test } from "vitest";
import { ask, bearer, pairDevice } from "../support/host/http.ts";
import { hostForTest } from "../support/host/index.ts";
import { Wire } from "../support/host/wire.ts";

test("a code signs one device in, once, until that device is revoked", async () => {
  const host = await hostForTest();
  const { code } = await host.client.request("x-hostler/pair");
  const { token } = JSON.parse((await ask(host.url, "/pair", {}, { code, name: "Phone" })).body);
  expect(await ask(host.url, "/pair", {}, { code, name: "Another" })).toMatchObject({
    status: 403,
    body: expect.stringContaining("has been used"),
  });
  const other = await pairDevice(host, "Tablet");

  await host.kill();
  await host.restart();
  const phone = await Wire.initialized({ url: host.url, token });
  const tablet = await Wire.initialized({ url: host.url, token: other });
  const spare = await phone.result("x-hostler/pair");
  const closed = once(phone.socket, "close");
  const { devices } = await host.client.request("x-hostler/devices");
  await host.client.request("x-hostler/devices", { revoke: [devices[0]!.id] });

  expect(String((await closed)[1])).toBe("The token was revoked.");
  expect((await ask(host.url, "/auth", bearer(token))).status).toBe(401);
  expect((await ask(host.url, "/pair", {}, { code: spare.code, name: "Phone" })).status).toBe(403);
  expect((await tablet.result("x-hostler/devices")).devices).toMatchObject([{ name: "Tablet" }]);
});
