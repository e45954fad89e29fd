import { cancelTurn } from "hostler/client";
import { Square } from "lucide-react";
import { useMemo } from "react";
import { useClient } from "../../host/connection.ts";
import { useCommands } from "../../palette/commands.ts";
import { toastError } from "../../ui/toast.tsx";
import { useChat } from "../chat-context.ts";

/** Stops the running turn, and offers that in the palette. */
export function useStop(isRunning: boolean): () => void {
  const client = useClient();
  const { chat, subscription } = useChat();
  const command = useMemo(() => {
    const run = () => {
      const turn = subscription.state.activeTurn;
      if (!turn) return;
      // A turn that has ended by itself meanwhile is no failure.
      cancelTurn(client, chat, turn).catch(
        (error) => subscription.state.activeTurn?.id === turn.id && toastError(error),
      );
    };
    return { id: "stop-turn", label: "Stop this turn", icon: Square, run };
  }, [client, chat, subscription]);
  useCommands(useMemo(() => (isRunning ? [command] : []), [isRunning, command]));
  return command.run;
}
