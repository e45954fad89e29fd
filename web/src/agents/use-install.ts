import { messageOf } from "hostler/client";
import { useEffect, useState } from "react";
import { useClient } from "../host/connection.ts";
import { useNotification } from "../host/notification.ts";
import { onReconnect } from "../host/reconnect.ts";

/** Shows an installation that another tab began, too. */
export function useInstall(provider: string): { install: () => void; progress?: string; failure?: string } {
  const client = useClient();
  const [progress, setProgress] = useState<string>();
  const [failure, setFailure] = useState<string>();
  useNotification("x-hostler/installProgress", (news) => news.provider === provider && setProgress(news.line));
  useEffect(() => onReconnect(client, () => setProgress(undefined)), [client]);
  const install = () => {
    setFailure(undefined);
    setProgress("Starting");
    client
      .request("x-hostler/installAgent", { provider })
      .finally(() => setProgress(undefined))
      .catch((error: unknown) => setFailure(messageOf(error)));
  };
  return { install, progress, failure };
}
