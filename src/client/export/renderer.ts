import type { SessionOutline } from "../../protocol/requests/history.ts";
import type { ActiveTurn, Turn } from "../../protocol/state.ts";

export type Renderer = (
  sessions: SessionOutline[],
  turnsOf: (chat: string) => AsyncIterable<Turn | ActiveTurn>,
) => AsyncGenerator<string>;
