// Models and efforts, which ACP offers as options of a session.
import type { SessionConfigOption, SessionConfigSelectOption } from "@agentclientprotocol/sdk";
import type { ModelListing } from "../agent.ts";

export interface Selector {
  id: string;
  current: string;
  choices: SessionConfigSelectOption[];
}

export function selectorOf(options: SessionConfigOption[], category: "model" | "thought_level"): Selector | undefined {
  const option = options.find((candidate) => candidate.category === category);
  if (option?.type !== "select") return undefined;
  const choices = option.options.flatMap((entry) => ("group" in entry ? entry.options : entry));
  return { id: option.id, current: option.currentValue, choices };
}

/** A session offers the efforts of its current model only. */
export function modelsOf(options: SessionConfigOption[], supportsVision: boolean): ModelListing[] {
  const models = selectorOf(options, "model");
  const efforts = selectorOf(options, "thought_level")?.choices.map(({ value }) => value);
  return (models?.choices ?? []).map(({ value, name }) => ({
    id: value,
    name,
    supportsVision,
    ...(value === models?.current && { isDefault: true, efforts }),
  }));
}
