import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defaultModel, resolveModel, selectionId } from "../../src/agents/models/resolve.ts";

const on = (transport, id, name, more = {}) => ({ transport, id, name, ...more });

// Copilot comes first and shares its models' names with both of the others.
const LISTS = {
  copilotcli: [
    { id: "claude-opus-4.6", name: "Claude Opus 4.6" },
    { id: "claude-haiku-4.5", name: "Claude Haiku 4.5" },
    { id: "claude-sonnet-4.6", name: "Claude Sonnet 4.6" },
    { id: "gpt-5.5", name: "GPT-5.5", isDefault: true },
    { id: "gemini-3-pro", name: "Gemini 3 Pro" },
    on("local", "gpt-5.5", "GPT-5.5"),
  ],
  claude: [
    on("anthropic", "opus", "Claude Opus 4.6", { resolvesTo: "claude-opus-4-6", isDefault: true }),
    on("anthropic", "best", "Best", { resolvesTo: "claude-opus-4-6" }),
    on("anthropic", "opus[1m]", "Claude Opus 4.6 (1M context)", { resolvesTo: "claude-opus-4-6[1m]" }),
    on("anthropic", "sonnet[1m]", "Claude Sonnet 4.6 (1M context)", { resolvesTo: "claude-sonnet-4-6[1m]" }),
    on("anthropic", "haiku", "Haiku", { resolvesTo: "claude-haiku-4-5-20251001" }),
    on("gateway", "claude-opus-4-6", "claude-opus-4-6"),
  ],
  codex: [
    on("proxy", "gpt-5.5", "gpt-5.5"),
    on("openai", "gpt-5.5", "GPT-5.5", { isDefault: true }),
    on("openai", "gpt-5.5-mini", "Swift"),
    on("openai", "swift", "Something else"),
    on("proxy", "qwen3:32b", "Qwen"),
    on("local", "qwen3:32b", "Qwen"),
  ],
};

const catalogOf = (changes = {}) => new Map(Object.entries({ ...LISTS, ...changes }));
const from = (agent, transport?) => ({ caller: { agent, transport } });

function outcome(query, scope, catalog = catalogOf()) {
  const result = resolveModel(query, catalog, scope);
  if (result.kind === "found") return `${result.model.agent} ${selectionId(result.model)}`;
  return result.kind === "unknown" ? `wait for ${result.agents.join(" ")}` : result.kind;
}

describe("a name picks a model", () => {
  const claude = from("claude", "anthropic");
  test.each([
    // The caller's agent wins, even over another agent's exact id.
    ["claude-opus-4.6", claude, "claude @provider=anthropic:opus"],
    ["Claude Opus 4.6", claude, "claude @provider=anthropic:opus"],
    [" CLAUDE.OPUS 4-6 ", claude, "claude @provider=anthropic:opus"],
    ["claude-opus-4.6", from("copilotcli"), "copilotcli claude-opus-4.6"],
    ["Claude Opus 4.6", from("copilotcli"), "copilotcli claude-opus-4.6"],
    ["gpt-5.5", from("codex", "openai"), "codex @provider=openai:gpt-5.5"],
    // Aliases, dates and context sizes.
    ["Opus", claude, "claude @provider=anthropic:opus"],
    ["best", claude, "claude @provider=anthropic:best"],
    ["opus[1m]", claude, "claude @provider=anthropic:opus[1m]"],
    ["@provider=anthropic:claude-opus-4-6", from("copilotcli"), "claude @provider=anthropic:opus"],
    ["claude-haiku-4-5-20251001", claude, "claude @provider=anthropic:haiku"],
    ["claude-haiku-4.5", claude, "claude @provider=anthropic:haiku"],
    ["Claude Sonnet 4.6", claude, "claude @provider=anthropic:sonnet[1m]"],
    // An exact id beats a bare id, which beats a name.
    ["gpt-5.5", from("copilotcli", "local"), "copilotcli gpt-5.5"],
    ["swift", from("codex"), "codex @provider=openai:swift"],
    // A match in one other agent goes to its owner.
    ["@provider=openai:gpt-5.5", claude, "codex @provider=openai:gpt-5.5"],
    ["gemini 3 pro", claude, "copilotcli gemini-3-pro"],
    ["opus", {}, "claude @provider=anthropic:opus"],
    // The caller's transport wins, then that of the agent's default model.
    ["gpt-5.5", from("codex", "proxy"), "codex @provider=proxy:gpt-5.5"],
    ["gpt-5.5", from("codex", "local"), "codex @provider=openai:gpt-5.5"],
    ["claude-opus-4-6", from("claude", "gateway"), "claude @provider=gateway:claude-opus-4-6"],
    ["qwen3:32b", from("codex", "local"), "codex @provider=local:qwen3:32b"],
    ["@provider=openai:gpt-5.5", from("codex", "proxy"), "codex @provider=openai:gpt-5.5"],
    // A provider narrows the search.
    ["claude-opus-4.6", { ...claude, only: "copilotcli" }, "copilotcli claude-opus-4.6"],
    ["gpt-5.5", { ...claude, only: "codex" }, "codex @provider=openai:gpt-5.5"],
    ["opus", { ...claude, only: "codex" }, "none"],
    ["opus", { only: "unregistered" }, "none"],
    // Nothing is guessed.
    ["gpt-5.5", claude, "ambiguous"],
    ["claude-opus-4.6", {}, "ambiguous"],
    ["qwen", from("codex", "openai"), "ambiguous"],
    ["gpt", claude, "none"],
    ["", claude, "none"],
  ])("%j with %j gives %s", (query, scope, expected) => {
    expect(outcome(query, scope)).toBe(expected);
  });

  test.each([
    ["claude-opus-4.6", claude, { claude: undefined }, "wait for claude"],
    ["claude-opus-4.6", claude, { copilotcli: undefined }, "claude @provider=anthropic:opus"],
    ["gpt-5.5", claude, { copilotcli: undefined }, "wait for copilotcli"],
    ["gpt-5.5", {}, { copilotcli: undefined, claude: undefined }, "wait for claude copilotcli"],
    ["gpt-5.5", { ...claude, only: "codex" }, { claude: undefined }, "codex @provider=openai:gpt-5.5"],
  ])("%j with %j and a list that is not known yet", (query, scope, changes, expected) => {
    expect(outcome(query, scope, catalogOf(changes))).toBe(expected);
  });

  test("a tie lists every candidate with the arguments that pick it", () => {
    expect(resolveModel("gpt-5.5", catalogOf(), claude).message).toBe(
      'Several models match "gpt-5.5". Pick one: gpt-5.5 (provider "codex", model "@provider=proxy:gpt-5.5"); ' +
        'GPT-5.5 (provider "codex", model "@provider=openai:gpt-5.5"); GPT-5.5 (provider "copilotcli", model "gpt-5.5").',
    );
  });

  test.each([
    ["hiaku", 'Haiku (provider "claude", model "@provider=anthropic:haiku")'],
    ["gemini", 'Gemini 3 Pro (provider "copilotcli", model "gemini-3-pro")'],
  ])("%j matches nothing, and the nearest name comes first", (query, nearest) => {
    expect(resolveModel(query, catalogOf(), claude).message).toContain(`The nearest are: ${nearest};`);
  });

  test("the default model is the one marked so, else the first", () => {
    expect(defaultModel(LISTS.codex)).toBe(LISTS.codex[1]);
    expect(defaultModel(LISTS.codex.slice(2))).toBe(LISTS.codex[2]);
    expect(defaultModel([])).toBeUndefined();
  });
});

describe("over random catalogs", () => {
  // So few words that names collide all the time.
  const AGENTS = ["a", "b", "c", "d"];
  const word = fc.constantFrom("m-1.0", "m-1-0", "M 1.0", "m-2", "m-2[1m]", "m-3-20250101", "m-3", "big");
  const transport = fc.constantFrom(undefined, "x", "y");
  const model = fc.record(
    { id: word, name: word, transport, resolvesTo: word, isDefault: fc.boolean() },
    { requiredKeys: ["id", "name"] },
  );
  const list = fc.uniqueArray(model, { selector: selectionId, maxLength: 4 });
  const catalog = fc.tuple(...AGENTS.map(() => list)).map((lists) => new Map(AGENTS.map((id, i) => [id, lists[i]])));
  const agent = fc.constantFrom(...AGENTS);
  const scope = fc.record({ only: agent, caller: fc.record({ agent, transport }) }, { requiredKeys: [] });
  const query = fc.oneof(word, fc.record({ id: word, transport }).map(selectionId), fc.string());
  const holds = (property: fc.IProperty<unknown>) => fc.assert(property, { seed: 2, numRuns: 1000 });
  const hasMatch = (name, lists, only) => resolveModel(name, lists, { only }).kind !== "none";

  test("the order of registration changes nothing, not even a message", () => {
    const order = fc.shuffledSubarray(AGENTS, { minLength: AGENTS.length });
    holds(
      fc.property(query, catalog, scope, order, (name, lists, where, agents) => {
        const reordered = new Map(agents.map((id) => [id, lists.get(id)]));
        expect(resolveModel(name, reordered, where)).toEqual(resolveModel(name, lists, where));
      }),
    );
  });

  test("a model goes to the caller's agent if that has a match, else to the only agent that has one", () => {
    holds(
      fc.property(query, catalog, agent, (name, lists, caller) => {
        const matching = AGENTS.filter((id) => hasMatch(name, lists, id));
        const owners = matching.includes(caller) ? [caller] : matching;
        const result = resolveModel(name, lists, from(caller));
        if (owners.length === 1) expect(result).toEqual(resolveModel(name, lists, { only: owners[0] }));
        else expect(result.kind).toBe(owners.length === 0 ? "none" : "ambiguous");
      }),
    );
  });

  test("its provider and selection id pick any listed model, whoever asks", () => {
    holds(
      fc.property(catalog, scope, (lists, { caller }) => {
        for (const [only, models] of lists) {
          for (const listed of models) {
            const result = resolveModel(selectionId(listed), lists, { only, caller });
            expect(result).toEqual({ kind: "found", model: { ...listed, agent: only } });
          }
        }
      }),
    );
  });

  test("letter case and separators do not change whether there is a match", () => {
    holds(
      fc.property(word, catalog, agent, fc.constantFrom(".", "-", " "), (name, lists, only, separator) => {
        const respelt = name.toUpperCase().replace(/[ .-]/g, separator);
        expect(hasMatch(respelt, lists, only)).toBe(hasMatch(name, lists, only));
      }),
    );
  });

  test("while lists are unknown, the answer is to wait for some of them, or else is the final one", () => {
    holds(
      fc.property(query, catalog, scope, fc.subarray(AGENTS), (name, lists, where, unknown) => {
        const partial = new Map([...lists].map(([id, models]) => [id, unknown.includes(id) ? undefined : models]));
        const early = resolveModel(name, partial, where);
        if (early.kind === "unknown") {
          expect(early.agents).not.toEqual([]);
          expect(unknown).toEqual(expect.arrayContaining(early.agents));
        } else {
          expect(early).toEqual(resolveModel(name, lists, where));
        }
      }),
    );
  });
});
