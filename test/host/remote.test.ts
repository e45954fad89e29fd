// Reaching a host with TLS: its own, or a proxy's.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { connect as connectTls, createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { readHostRecord } from "../../src/config/host-record.ts";
import { hostForTest, type Sandbox } from "../support/host/index.ts";

/** Clients dial loopback, and only say this name. */
const NAME = "agents.test";

function certificate(sandbox: Sandbox) {
  const folder = sandbox.folder("tls");
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1".split(" ");
  const names = ["-subj", `/CN=${NAME}`, "-addext", `subjectAltName=DNS:${NAME},IP:127.0.0.1`];
  execFileSync("openssl", [...kind, ...names, "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key, ca: readFileSync(cert) };
}

/** Resolves with the whole response. */
function post(port: number, ca: Buffer, headers: string[], body: object): Promise<string> {
  const json = JSON.stringify(body);
  const socket = connectTls({ host: "127.0.0.1", port, servername: NAME, ca });
  socket.write(
    ["POST /pair HTTP/1.1", ...headers, "Connection: close", `Content-Length: ${json.length}`, "", json].join("\r\n"),
  );
  return text(socket);
}

test("a phone pairs and connects through a TLS proxy, once the settings name it", async () => {
  const host = await hostForTest();
  const { cert, key, ca } = certificate(host.sandbox);
  const proxy = createServer({ cert: ca, key: readFileSync(key) }, (outer) =>
    pipeline(outer, connect(Number(new URL(host.url).port), "127.0.0.1"), outer, () => {}),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const { port } = proxy.address() as AddressInfo;
  const origin = `https://${NAME}:${port}`;
  const asPhone = [`Host: ${NAME}:${port}`, `Origin: ${origin}`];
  expect(await post(port, ca, asPhone, {})).toMatch(/^HTTP\/1.1 403.*publicUrl/s);

  await host.stop();
  host.sandbox.writeSettings({ publicUrl: origin });
  await host.restart();
  const { link } = JSON.parse((await host.run(["pair", "--json"])).stdout);
  const [address, code] = link.split("/#pair=");
  const token = /"token":"(\w+)"/.exec(await post(port, ca, asPhone, { code, name: "Phone" }))![1]!;

  expect(address).toBe(origin);
  // Some proxies pass the Host header on, and others put their target there.
  for (const name of [`${NAME}:${port}`, new URL(host.url).host]) {
    const socket = new WebSocket(`wss://127.0.0.1:${port}/?tkn=${token}`, { ca, origin, headers: { host: name } });
    await once(socket, "open");
    socket.terminate();
  }
  const env = { HOSTLER_TOKEN: token, NODE_EXTRA_CA_CERTS: cert };
  expect((await host.run(["ls", "--url", `https://127.0.0.1:${port}`], { env })).code).toBe(0);
});

test("with a certificate it serves TLS, and this machine's commands need not trust it", async () => {
  const host = await hostForTest();
  const { cert, key, ca } = certificate(host.sandbox);
  await host.stop();
  host.process = host.spawn(["serve", "--port", "0", "--tls-cert", cert, "--tls-key", key]);
  const port = Number((await host.process.printed(new RegExp(`wss://${NAME}:(\\d+)`)))[1]);
  const remote = ["run", "--agent", "demo", "Hello", "--url", `wss://127.0.0.1:${port}`];
  const env = { HOSTLER_TOKEN: host.token };

  expect((await host.run(remote, { env })).stderr).toContain("set NODE_EXTRA_CA_CERTS");
  expect((await host.run(remote, { env: { ...env, NODE_EXTRA_CA_CERTS: cert } })).stdout).toContain("demo agent");
  expect(JSON.parse((await host.run(["ls", "--json"])).stdout)).toHaveLength(1);
  expect(readHostRecord(host.sandbox.data)!.url).toMatch(/^ws:\/\/127\.0\.0\.1:/);
  expect(await post(port, ca, [`Host: ${NAME}`], {})).toMatch(/^HTTP\/1.1 400/);
  expect(await post(port, ca, ["Host: other.test"], {})).toMatch(/^HTTP\/1.1 403/);

  const renewed = certificate(host.sandbox);
  copyFileSync(renewed.cert, cert);
  expect(await post(port, ca, [`Host: ${NAME}`], {})).toMatch(/^HTTP\/1.1 400/);
  copyFileSync(renewed.key, key);
  expect(await post(port, renewed.ca, [`Host: ${NAME}`], {})).toMatch(/^HTTP\/1.1 400/);

  const silent = connect(port, "127.0.0.1").on("error", () => {});
  await once(silent, "connect");
  await host.stop();
});

test("listening beyond loopback without TLS, or with a bad certificate, is refused with the cure", async () => {
  const host = await hostForTest();
  const [one, other] = [certificate(host.sandbox), certificate(host.sandbox)];
  const cases: [string[], RegExp][] = [
    [["--listen", "0.0.0.0"], /unencrypted.*--tls-cert.*--behind-proxy/],
    [["--tls-cert", one.cert], /together/],
    [["--tls-cert", one.cert, "--tls-key", other.key], /its own key/],
    [["--tls-cert", "missing.pem", "--tls-key", one.key], /missing\.pem/],
    // It passes the check, and then finds the data folder taken, so that the test opens no port beyond loopback.
    [["--listen", "0.0.0.0", "--behind-proxy"], /already holds the data folder/],
  ];
  for (const [options, reason] of cases) {
    expect((await host.run(["serve", "--port", "0", ...options])).stderr).toMatch(reason);
  }
});
