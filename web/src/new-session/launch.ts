import { type Client, createSession, type ParamsOf } from "hostler/client";

export interface NewSession {
  session: string;
  chat: string;
}

/** One that gets no message is never listed, so a failure after this leaves nothing in sight. */
export async function newSession(client: Client, params: ParamsOf<"createSession">): Promise<NewSession> {
  const { session, chat } = await createSession(client, params);
  session.close();
  chat.close();
  return { session: session.uri, chat: chat.uri };
}
