// What the log says of an error. Its other fields are chosen where it is written; an error can hold anything.
import { AgentError } from "../agents/agent.ts";
import { errnoOf, ProtocolError } from "../protocol/errors.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const SHORTEST_SECRET = 8;
/** The host's own tokens, credentials in a header or a URL, and the value that Node quotes when it refuses one. */
const SENSITIVE = /[0-9a-f]{64}|(?<=Bearer |tkn=)\S+|(?<=:\/\/)[^\s/]+(?=@)|(?<=Received ).*/gi;
const LONGEST_MESSAGE = 500;
const HIDDEN = "[hidden]";

export interface LoggedError {
  type: string;
  code?: string;
  message?: string;
  stack?: string[];
  cause?: LoggedError;
}

export function errorDescriber(env: NodeJS.ProcessEnv): (error: unknown) => LoggedError {
  const secrets = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.trim().length >= SHORTEST_SECRET ? value.trim() : [],
  );
  const hideSecrets = (text: string) =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
      .replace(SENSITIVE, HIDDEN)
      .slice(0, LONGEST_MESSAGE);

  const describe = (error: unknown): LoggedError => {
    if (!(error instanceof Error)) return { type: typeof error };
    return {
      type: error.constructor.name,
      code: error instanceof AgentError ? error.kind : errnoOf(error),
      message: mayQuoteConversation(error) ? undefined : hideSecrets(error.message),
      stack: error.stack?.replace(error.message, "").match(/(?<=^ {4}at ).*/gm) ?? undefined,
    };
  };
  return (error) => {
    const cause = error instanceof Error ? error.cause : undefined;
    return { ...describe(error), cause: cause === undefined ? undefined : describe(cause) };
  };
}

/** A runtime's own words, which the JSON-RPC libraries give a numeric code, and a parser's complaint about its input. */
function mayQuoteConversation(error: Error): boolean {
  const isRuntimeReply = "code" in error && typeof error.code === "number" && !(error instanceof ProtocolError);
  return isRuntimeReply || error instanceof AgentError || error instanceof SyntaxError || error.name === "ZodError";
}
