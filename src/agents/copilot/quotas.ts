import type { SessionEventPayload } from "@github/copilot-sdk";

/** Copilot's error for a quota does not say when that resets. Its readings of the account's quotas do. */
export class QuotaWatch {
  /** By id, when each quota that is used up resets. */
  readonly #exhausted = new Map<string, number>();

  get resetsAtMs(): number | undefined {
    return this.#exhausted.size > 0 ? Math.max(...this.#exhausted.values()) : undefined;
  }

  observe({ observation }: Partial<SessionEventPayload<"session.quota_observation">["data"]>): void {
    if (!observation) return;
    const { quotaId, capacityState, budgetMetadata } = observation;
    const resetsAtMs = budgetMetadata?.resetAtEpochMs;
    if (capacityState !== "exhausted") this.#exhausted.delete(quotaId);
    else if (resetsAtMs) this.#exhausted.set(quotaId, resetsAtMs);
  }
}
