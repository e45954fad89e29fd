import { expect, test } from "vitest";
import { configuredModels, endpointFor } from "../../../src/agents/transports.ts";

const settings = {
  transports: {
    gateway: { baseUrl: "https://gateway.example", apiKeyEnv: "GATEWAY_KEY", models: [{ id: "m", name: "Big" }] },
    local: { baseUrl: "http://127.0.0.1:1", api: "responses", models: ["m"] },
  },
};
const endpoint = (transport, env = {}) => endpointFor({ settings, env }, { id: "m", transport });

test("each transport lists its own models", () => {
  expect(configuredModels(settings)).toEqual([
    { id: "m", name: "Big", transport: "gateway", needsNoSignIn: true },
    { id: "m", name: "m", transport: "local", needsNoSignIn: true },
  ]);
});

test("a configured transport has its own key or none, and any other is left to the runtime", () => {
  const env = { GATEWAY_KEY: "key\n", OPENAI_API_KEY: "the vendor's" };

  expect(endpoint("gateway", env)).toEqual({ name: "gateway", baseUrl: "https://gateway.example", apiKey: "key" });
  expect(endpoint("local", env)).toEqual({ name: "local", baseUrl: "http://127.0.0.1:1", api: "responses" });
  expect(["openai", "constructor", undefined].map((name) => endpoint(name))).toEqual([undefined, undefined, undefined]);
});

test("a key that is not set is named", () => {
  expect(() => endpoint("gateway", { GATEWAY_KEY: "" })).toThrow(
    expect.objectContaining({ kind: "signedOut", message: expect.stringContaining("GATEWAY_KEY") }),
  );
});
