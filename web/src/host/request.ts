import { ConnectionError, type Method, type ParamsOf, type ResultOf } from "hostler/client";
import { useCallback, useEffect, useRef, useState } from "react";
import { useByValue } from "./by-value.ts";
import { useClient } from "./connection.ts";
import { onReconnect } from "./reconnect.ts";

interface Answer<Data> {
  data?: Data;
  error?: Error;
}

/**
 * The answer to a request that changes nothing. It is asked again when `params` change, after a reconnect and on
 * `reload`. Only new `params` clear the last answer, and `latest` keeps its data even then.
 */
export function useRequest<M extends Method>(
  method: M,
  params: (ParamsOf<M> & { channel?: string }) | undefined,
): Answer<ResultOf<M>> & { latest?: ResultOf<M>; reload: () => void } {
  const client = useClient();
  const wanted = useByValue(params);
  const [answer, setAnswer] = useState<Answer<ResultOf<M>> & { params?: object }>({});
  const askAgain = useRef<() => void>(undefined);

  useEffect(() => {
    if (!wanted) return;
    let state: "idle" | "asking" | "outdated" | "unwanted" = "idle";
    const settle = (settled: Answer<ResultOf<M>>) => {
      if (state === "unwanted") return;
      // A lost link is the banner's to show, and its return asks again.
      if (!(settled.error instanceof ConnectionError)) setAnswer({ ...settled, params: wanted });
      const isOutdated = state === "outdated";
      state = "idle";
      if (isOutdated) ask();
    };
    // A burst of reloads costs two requests at most.
    const ask = () => {
      if (state !== "idle") return void (state = "outdated");
      state = "asking";
      client.request(method, wanted).then(
        (data) => settle({ data }),
        (error: Error) => settle({ error }),
      );
    };
    askAgain.current = ask;
    ask();
    const stopListening = onReconnect(client, ask);
    return () => {
      state = "unwanted";
      askAgain.current = undefined;
      stopListening();
    };
  }, [client, method, wanted]);

  const { data, error } = answer.params === wanted ? answer : {};
  return { data, error, latest: answer.data, reload: useCallback(() => askAgain.current?.(), []) };
}
