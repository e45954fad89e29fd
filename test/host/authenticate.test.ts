// Tokens that a client pushes for an agent's own service.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Agent } from "../../src/app/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { ROOT, userTurn, type Wire } from "../support/host/wire.ts";

const resource = "https://service.invalid";
const token = "pushed-secret-1";
const ENDPOINT_MODEL = { id: "own", name: "Own", needsNoSignIn: true };

/** Has one model that needs the token, which is named after the token's last character. */
const signsInByToken: Partial<Agent> = {
  protectedResource: { resource },
  probe: async (_signal, pushed) =>
    pushed
      ? { models: [{ id: "hosted", name: `Hosted ${pushed.at(-1)}` }, ENDPOINT_MODEL] }
      : { models: [], signedOut: "Sign in." },
};

async function signedOutHost(agent: Partial<Agent> = {}) {
  const rig = await puppetHost(undefined, { agent: { ...signsInByToken, ...agent } });
  const wire = await rig.connect([ROOT]);
  const { chat } = await rig.open(wire);
  const push = (pushed: string, more = {}) => wire.result("authenticate", { resource, token: pushed, ...more });
  return { rig, wire, chat, push };
}

const puppetIn = async (wire: Wire) => (await wire.state(ROOT)).agents.find(({ provider }) => provider === "puppet");
const modelNames = (wire: Wire) => expect.poll(async () => (await puppetIn(wire)).models.map(({ name }) => name));
const challenges = (wire: Wire) => wire.frames.filter(({ method }) => method === "auth/required").map((f) => f.params);

describe("authenticate", () => {
  test("is offered, as optional, only by an agent that can use a token", async () => {
    const { wire } = await signedOutHost();

    const offering = (await wire.state(ROOT)).agents.filter(({ protectedResources }) => protectedResources);

    expect(offering).toMatchObject([{ provider: "puppet", protectedResources: [{ resource, required: false }] }]);
  });

  test("refuses another resource, a spent token and one that is no header value", async () => {
    const { wire } = await signedOutHost();

    for (const params of [{ resource: "https://other.invalid" }, { expiresIn: 0 }, { token: `${token}\r\nX: y` }]) {
      const { error } = await wire.call("authenticate", { resource, token, ...params });

      expect(error.code).toBe(-32602);
      expect(error.message).not.toContain(token);
    }
  });

  test("asks for a token when a turn fails signed out, then lists models and runs with it", async () => {
    const { rig, wire, chat, push } = await signedOutHost();
    await wire.dispatch(chat, userTurn("Hello"));
    await expect
      .poll(() => challenges(wire))
      .toEqual([{ channel: ROOT, resource: { resource, required: false }, reason: "required" }]);

    expect(await push(token)).toEqual({});

    expect((await rig.begin(wire, chat)).token).toBe(token);
    await modelNames(wire).toEqual(["Hosted 1", "Own"]);
  });

  test("gives the next turn a new token, and none once it is revoked", async () => {
    const { rig, wire, chat, push } = await signedOutHost({ probe: async () => ({ models: [] }) });

    for (const pushed of [token, "pushed-secret-2", ""]) {
      await push(pushed);
      await rig.exchange(wire, chat);
    }

    expect(rig.turns.map((turn) => turn.token)).toEqual([token, "pushed-secret-2", undefined]);
  });

  test("lists the models for the latest token, though it came during a listing", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const { wire, push } = await signedOutHost({ probe: (...args) => held.then(() => signsInByToken.probe!(...args)) });

    await push(token);
    await push("pushed-secret-2");
    release();

    await modelNames(wire).toEqual(["Hosted 2", "Own"]);
  });

  test("drops a token when it expires, and says so", async () => {
    const { wire, push } = await signedOutHost();
    await push(token);
    await modelNames(wire).toContain("Hosted 1");

    await push(token, { expiresIn: 0.05 });

    await expect.poll(() => challenges(wire)).toMatchObject([{ reason: "expired" }]);
    await modelNames(wire).toEqual([]);
  });

  test("reports a token that the service refuses, but keeps it from an endpoint's turns", async () => {
    const { rig, wire, chat, push } = await signedOutHost();
    await push(token);

    for (const id of ["own", "hosted"]) {
      const action = userTurn("Hello");
      await wire.dispatch(chat, { ...action, message: { ...action.message, model: { id } } });
      (await rig.nextTurn()).emit({ type: "turnEnded", failure: { kind: "signedOut", message: "Refused." } });
      await wire.action(({ type, turnId }) => type === "chat/error" && turnId === action.turnId);
    }

    await expect.poll(() => challenges(wire)).toMatchObject([{ reason: "expired" }]);
    expect(rig.turns.map((turn) => turn.token)).toEqual([undefined, token]);
  });

  test("puts the token in no file and no frame, so that a restart forgets it", async () => {
    const { rig, wire, chat, push } = await signedOutHost();
    await push(token);
    await rig.exchange(wire, chat);

    await rig.restart();

    const files = readdirSync(rig.sandbox.root, { recursive: true, withFileTypes: true }).filter((f) => f.isFile());
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
    expect(stored).toContain("Hello");
    expect(stored + JSON.stringify(wire.frames)).not.toContain(token);
    expect((await puppetIn(await rig.connect())).models).toEqual([]);
  });
});
