import type { PermissionLevel, TaskTerms } from "../client/index.ts";

export interface TermsOptions {
  maxDepth?: number;
  maxCreated?: number;
  maxRunning?: number;
  maxMessages?: number;
  maxVisits?: number;
  maxTokens?: number;
  maxCost?: number;
  timeout?: number;
  allowDelegation?: boolean;
  grant?: PermissionLevel;
}

const unlessBlank = <T extends object>(fields: T): T | undefined =>
  Object.values(fields).some((value) => value !== undefined) ? fields : undefined;

export function termsOf(options: TermsOptions): TaskTerms | undefined {
  return unlessBlank({
    limits: unlessBlank({
      depth: options.maxDepth,
      created: options.maxCreated,
      running: options.maxRunning,
      messages: options.maxMessages,
      visits: options.maxVisits,
      tokens: options.maxTokens,
      costUsd: options.maxCost,
      seconds: options.timeout,
    }),
    allowDelegation: options.allowDelegation,
    grantLevel: options.grant,
  });
}
