import { activityOf, type ChatState, replyText, Status } from "hostler/client";
import { Eye, MessageSquare } from "lucide-react";
import { useMemo, useRef } from "react";
import { Link } from "wouter";
import { useAgentName, useChannel } from "../host/channel.ts";
import { paths } from "../paths.ts";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { BackgroundList } from "./background-list.tsx";
import { ChatContext, type OpenChat } from "./chat-context.ts";
import styles from "./chat-view.module.css";
import { Composer } from "./composer/composer.tsx";
import { currentModel } from "./composer/model-picker.tsx";
import { PendingList } from "./composer/pending-list.tsx";
import { Transcript, type TranscriptHandle } from "./transcript/transcript.tsx";

const LAST_TURNS = { view: { turns: 20 } };
const ANNOUNCED_LENGTH = 300;

export function ChatView({ session, chat }: { session: string; chat: string }) {
  const { state, error, subscription } = useChannel("chat", chat, LAST_TURNS);
  const provider = useChannel("session", session).state?.provider;
  const open = useMemo(() => subscription && { session, chat, subscription }, [session, chat, subscription]);

  if (error) return <ErrorState error={error} title="This chat cannot be shown" />;
  if (!state || !open || provider === undefined) return <Loading label="Loading the chat" />;
  return <LoadedChat open={open} state={state} provider={provider} />;
}

function LoadedChat({ open, state, provider }: { open: OpenChat; state: ChatState; provider: string }) {
  const { turns, activeTurn, queuedMessages, steeringMessage, backgroundWork, origin } = state;
  const agentName = useAgentName(provider);
  const transcript = useRef<TranscriptHandle>(null);
  return (
    <ChatContext value={open}>
      <section className={styles.chat} aria-label="Chat">
        {turns.length > 0 || activeTurn ? (
          <Transcript ref={transcript} state={state} />
        ) : (
          <EmptyState icon={MessageSquare} title={`What should ${agentName} do?`}>
            Type <kbd>@</kbd> to name a file, or <kbd>/</kbd> for a command. Paste or drop an image to show it.
          </EmptyState>
        )}
        <output className="sr-only">{announcement(state, agentName)}</output>
        <div className={styles.dock}>
          <BackgroundList work={backgroundWork} />
          <PendingList
            queued={queuedMessages}
            steering={steeringMessage}
            isRunning={activeTurn !== undefined}
            isHeld={!activeTurn && turns.at(-1)?.state === "cancelled"}
          />
          {state.interactivity === "read-only" ? (
            <p className={styles.readOnly}>
              <Eye />
              {origin?.kind === "tool" ? (
                <>
                  This is a subagent’s chat, which can only be read.
                  <Link href={paths.session(open.session, { chat: origin.chat })}>Back to its parent</Link>
                </>
              ) : (
                "This agent runs outside Hostler. Talk to it in its own window."
              )}
            </p>
          ) : (
            <Composer
              provider={provider}
              model={currentModel(state)}
              queued={queuedMessages}
              isRunning={activeTurn !== undefined}
              isBlocked={activityOf(state) === Status.inputNeeded}
              transcript={transcript}
            />
          )}
        </div>
      </section>
    </ChatContext>
  );
}

/** A screen reader hears how a turn goes, since every streamed word would drown it. */
function announcement(state: ChatState, agentName: string): string {
  if (activityOf(state) === Status.inputNeeded) return `${agentName} is waiting for you.`;
  if (state.activeTurn) return `${agentName} is working.`;
  const last = state.turns.at(-1);
  if (!last) return "";
  if (last.state === "cancelled") return `${agentName} was stopped.`;
  return last.state === "error"
    ? `${agentName} failed.`
    : `${agentName} replied: ${replyText(last).slice(0, ANNOUNCED_LENGTH)}`;
}
