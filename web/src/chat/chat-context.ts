import type { Subscription } from "hostler/client";
import { createContext, use } from "react";

/** What stays the same while a chat streams. */
export interface OpenChat {
  session: string;
  chat: string;
  subscription: Subscription<"chat">;
}

export const ChatContext = createContext<OpenChat | undefined>(undefined);

export function useChat(): OpenChat {
  const chat = use(ChatContext);
  if (!chat) throw new Error("This part of a chat was mounted outside one.");
  return chat;
}
