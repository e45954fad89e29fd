import { expect, test } from "vitest";
import { listModels } from "../../../src/agents/claude/probe.ts";

const row = (value: string, resolvedModel: string) => ({ value, resolvedModel, displayName: "Label", description: "" });
const rows = [row("default", "claude-opus-5-6"), row("opus", "claude-opus-5-6"), row("sonnet", "claude-sonnet-5-6")];

test.each([
  ["claude-opus-4-6", "Claude Opus 4.6"],
  ["claude-sonnet-5", "Claude Sonnet 5"],
  ["claude-opus-4-20250514", "Claude Opus 4"],
  ["us.anthropic.claude-haiku-4-5-20251001-v1:0", "Claude Haiku 4.5"],
  ["claude-opus-4-6[1m]", "Claude Opus 4.6 (1M context)"],
  ["gateway-model", "Label"],
])("%s is named %s", (id, name) => {
  expect(listModels([row("alias", id)], id)).toMatchObject([{ id: "alias", resolvesTo: id, name }]);
});

test.each([
  ["claude-opus-5-6", ["opus", "sonnet"]],
  ["claude-sonnet-5-6", ["sonnet", "opus"]],
  ["claude-opus-4-5", ["claude-opus-4-5", "opus", "sonnet"]],
])("the default %s is listed once, and first", (defaultModel, ids) => {
  const models = listModels(rows, defaultModel);
  expect(models.map(({ id }) => id)).toEqual(ids);
  expect(models.filter(({ isDefault }) => isDefault)).toEqual([models[0]]);
});
