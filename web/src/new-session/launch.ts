import { type Client, createSession, type Message, type ParamsOf, startTurn } from "hostler/client";

/** Resolves with the session's URI. One that gets no message is never listed, so a failure leaves nothing behind. */
export async function startSession(
  client: Client,
  params: ParamsOf<"createSession">,
  message?: Message,
): Promise<string> {
  const { session, chat } = await createSession(client, params);
  session.close();
  chat.close();
  if (message) await startTurn(client, chat.uri, message);
  return session.uri;
}
