import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { useClient } from "../../host/connection.ts";
import { toast, toastError } from "../../ui/toast.tsx";
import { useChat } from "../chat-context.ts";
import { loadTurn } from "../history.ts";

/** The turn that the address names, once it is loaded. */
export function useLinkedTurn(): { linked?: string; isSeeking: boolean } {
  const client = useClient();
  const { subscription } = useChat();
  const wanted = useSearchParams()[0].get("turn") ?? undefined;
  const [sought, setSought] = useState<string>();

  useEffect(() => {
    if (wanted === undefined) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    loadTurn(client, subscription, wanted, signal)
      .then((index) => {
        if (index < 0 && !signal.aborted) toast("The linked turn is no longer in this chat.");
      }, toastError)
      .finally(() => signal.aborted || setSought(wanted));
    return () => leaving.abort();
  }, [client, subscription, wanted]);

  return { linked: wanted === sought ? wanted : undefined, isSeeking: wanted !== undefined && wanted !== sought };
}
