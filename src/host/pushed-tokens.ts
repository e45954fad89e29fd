import type { ModelRef } from "../agents/agent.ts";
import { selectionId } from "../agents/models/resolve.ts";
import { invalid } from "../protocol/errors.ts";
import type { AgentId, ChatId } from "../protocol/identity.ts";
import { excerpt } from "../protocol/schemas/parse.ts";
import type { ProtectedResource } from "../protocol/state.ts";
import type { Feature } from "./feature.ts";
import type { Host } from "./host.ts";

interface Held {
  token: string;
  expiresMs: number;
  stopTimer: () => void;
}

/**
 * The tokens that clients have pushed for the agents' own services. They live in this object and nowhere else. Turns
 * outlive connections, so the latest token for a resource counts for every client.
 */
export class PushedTokens implements Feature {
  readonly #host: Host;
  readonly #held = new Map<string, Held>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Never `required`: an endpoint or the runtime's own sign-in serves as well, and a client would shut those out. */
  resourceOf(agent: AgentId): ProtectedResource | undefined {
    const resource = this.#host.catalog.agent(agent).protectedResource;
    return resource && { ...resource, required: false };
  }

  /** The models are listed afresh in the background, so that a slow runtime holds up no other request. */
  push(name: string, token: string, expiresInSeconds = Infinity): void {
    const { catalog, clock, ledger } = this.#host;
    const agents = catalog.ids().filter((agent) => this.resourceOf(agent)?.resource === name);
    if (agents.length === 0) {
      throw invalid(`No agent takes a token for "${excerpt(name)}". Use one of the agents' protectedResources.`);
    }
    if (token && expiresInSeconds <= 0) throw invalid("That token has expired. Send a new one.");

    const earlier = this.#held.get(name);
    const lifeMs = expiresInSeconds * 1000;
    const expire = () =>
      ledger.guarded(() => {
        this.#held.delete(name);
        for (const agent of agents) {
          void catalog.check(agent);
          this.#askFor(agent, "expired");
        }
      });
    earlier?.stopTimer();
    this.#held.delete(name);
    if (token) {
      const stopTimer = lifeMs === Infinity ? () => {} : clock.after(lifeMs, expire);
      this.#held.set(name, { token, expiresMs: clock.now() + lifeMs, stopTimer });
    }
    if (token !== (earlier?.token ?? "")) for (const agent of agents) void catalog.check(agent);
  }

  /** With `model`, only if that model is reached through the agent's own service. */
  tokenFor(agent: AgentId, model?: ModelRef): string | undefined {
    const { catalog, clock } = this.#host;
    if (this.#held.size === 0 || (model && catalog.model(agent, selectionId(model))?.needsNoSignIn)) return undefined;
    const held = this.#held.get(this.resourceOf(agent)?.resource ?? "");
    // A timer does not count the time that the machine slept.
    return held && held.expiresMs > clock.now() ? held.token : undefined;
  }

  async afterTurn(chatId: ChatId, turnId: string): Promise<void> {
    const { catalog, ledger, store } = this.#host;
    const chat = ledger.findChat(chatId);
    const agent = chat && ledger.session(chat.sessionId).agent;
    if (!agent || !catalog.has(agent) || !this.resourceOf(agent)) return;
    const last = store.turns.finished(chatId, turnId)?.responseParts.at(-1);
    if (last?.kind !== "error" || last.error.errorType !== "signedOut") return;
    // Then it was an endpoint's key that failed, and no token would help.
    if (catalog.model(agent, chat.model?.id)?.needsNoSignIn) return;
    this.#askFor(agent, this.tokenFor(agent) ? "expired" : "required");
  }

  async close(): Promise<void> {
    for (const { stopTimer } of this.#held.values()) stopTimer();
    this.#held.clear();
  }

  #askFor(agent: AgentId, reason: "required" | "expired"): void {
    const resource = this.resourceOf(agent);
    if (resource) this.#host.ledger.notify({ method: "auth/required", params: { resource, reason } });
  }
}
