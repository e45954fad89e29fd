// Posts a notification. All its text is in a JSON body, never in a header or the address.
import { unescape } from "node:querystring";
import type { NotificationTarget } from "../../config/notification-settings.ts";
import { RESTART_HOST } from "../../config/restart-advice.ts";
import type { Host } from "../../host/host.ts";
import { errnoOf } from "../../protocol/errors.ts";
import type { Notification } from "../../store/notifications.ts";
import type { SendFailure } from "./send.ts";

type Format = NonNullable<NotificationTarget["format"]>;

const FORMAT_BY_HOST = new Map<string, Format>([
  ["ntfy.sh", "ntfy"],
  ["hooks.slack.com", "slack"],
]);

const NTFY_STYLES: Record<Notification["event"], { priority: number; tags: string[] }> = {
  "needs-input": { priority: 4, tags: ["question"] },
  finished: { priority: 3, tags: ["white_check_mark"] },
  failed: { priority: 4, tags: ["x"] },
  limit: { priority: 4, tags: ["hourglass"] },
  test: { priority: 3, tags: ["bell"] },
};

export async function postWebhook(
  { options: { notificationEnv: env }, clock }: Host,
  { url: given, urlEnv, tokenEnv, format }: NotificationTarget,
  notification: Notification,
  signal: AbortSignal,
): Promise<SendFailure | undefined> {
  const unset = [urlEnv, tokenEnv].find((name) => name && !env[name]?.trim());
  if (unset) return final(`${unset} is not set in the host's environment. Set it, and ${RESTART_HOST}.`);
  const address = (given ?? env[urlEnv ?? ""] ?? "").trim();
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    return final(`${urlEnv} does not hold an http or https URL.`);
  }
  const token = tokenEnv && env[tokenEnv]?.trim();
  if (token && /[^!-~]/.test(token)) return final(`${tokenEnv} has a character that no token can have.`);

  const url = new URL(address);
  const authorization = token ? `Bearer ${token}` : basicAuthorization(url);
  const request = shape(format ?? FORMAT_BY_HOST.get(url.hostname) ?? "json", url, notification);
  let response: Response;
  try {
    response = await fetch(request.url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(authorization && { authorization }) },
      body: JSON.stringify(request.body),
      // A redirect would turn the POST into a GET, or take the text somewhere that nobody chose.
      redirect: "manual",
      signal,
    });
    await response.body?.cancel();
  } catch (error) {
    // Its message may quote the address.
    const code = (error instanceof Error && errnoOf(error.cause)) || "no connection";
    return { problem: `The server could not be reached (${code}).` };
  }
  return response.ok ? undefined : failureOf(response, clock.now());
}

function shape(format: Format, { origin, pathname, search }: URL, notification: Notification) {
  const { event, title, message } = notification;
  const url = origin + pathname + search;
  switch (format) {
    case "json":
      return { url, body: notification };
    case "slack": {
      const text = escapeForSlack(`${title}\n${message}`);
      return { url, body: { text, mrkdwn: false, unfurl_links: false, unfurl_media: false } };
    }
    case "ntfy": {
      // ntfy takes JSON at its root only.
      const [, root = "/", topic] = /^(.*\/)([^/]+)\/?$/.exec(pathname) ?? [];
      return { url: origin + root + search, body: { topic, title, message, ...NTFY_STYLES[event] } };
    }
  }
}

/** Slack writes mentions and links in angle brackets. */
const escapeForSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const basicAuthorization = ({ username, password }: URL): string | undefined =>
  username || password ? `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}` : undefined;

function failureOf({ status, headers }: Response, nowMs: number): SendFailure {
  const answered = `The server answered ${status}.`;
  if (status < 400) return final(`${answered} Give the address that it redirects to.`);
  if (status < 500 && status !== 408 && status !== 429) {
    return final(`${answered} Check the address, token and format.`);
  }
  const retryAfter = headers.get("retry-after") ?? "";
  const retryAfterMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - nowMs;
  return { problem: answered, retryAfterMs: retryAfterMs || undefined };
}

const final = (problem: string): SendFailure => ({ problem, isFinal: true });
