import { type ChatState, ConnectionError } from "hostler/client";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { useClient } from "../../host/connection.ts";
import { toastError } from "../../ui/toast.tsx";
import { useChat } from "../chat-context.ts";
import { loadTurn } from "../history.ts";
import { HEAD_PX, type Row } from "./rows.ts";

interface Reading {
  list: RefObject<VirtualizerHandle | null>;
  rows: Row[];
  isAway: boolean;
  release: () => void;
}

interface Place {
  row: Row;
  /** How far its top is above the screen's. */
  offset: number;
  isLoaded?: boolean;
}

/**
 * After a restart of the host, a chat comes back with only its last turns. This loads the earlier ones again, and
 * returns the reader to where they were. It is true meanwhile.
 */
export function useKeptPlace({ list, rows, isAway, release }: Reading): boolean {
  const client = useClient();
  const { subscription } = useChat();
  const [place, setPlace] = useState<Place>();

  // It hears of a state before React has drawn it, so the list is still as the reader saw it.
  const onChange = useEffectEvent(({ turns }: ChatState) => {
    const first = rows[0]?.turn.id;
    if (!isAway || place || !list.current || turns.length === 0 || turns.some(({ id }) => id === first)) return;
    const index = list.current.findItemIndex(list.current.scrollOffset);
    const row = rows[index];
    if (!row) return;
    const lost = { row, offset: list.current.scrollOffset - HEAD_PX - list.current.getItemOffset(index) };
    setPlace(lost);
    loadTurn(client, subscription, row.turn.id).then(
      () => setPlace({ ...lost, isLoaded: true }),
      (error: unknown) => {
        setPlace(undefined);
        if (!(error instanceof ConnectionError)) toastError(error);
      },
    );
  });
  useEffect(() => subscription.onChange((state) => onChange(state)), [subscription]);

  const goBack = useEffectEvent(({ row, offset }: Place) => {
    const index = rows.findIndex(({ key }) => key === row.key);
    setPlace(undefined);
    if (index < 0) return;
    release();
    list.current?.scrollToIndex(index, { align: "start", offset });
  });
  useEffect(() => {
    if (place?.isLoaded) goBack(place);
  }, [place]);

  return place !== undefined;
}
