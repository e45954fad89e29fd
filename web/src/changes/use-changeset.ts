import {
  type Changes,
  type ChangesetFile,
  type ChangesetOperation,
  type ChangesetState,
  MORE_KEY,
  reduce,
} from "hostler/client";
import { useCallback, useEffect, useMemo, useState } from "react";
import { useChannel } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { useRequest } from "../host/request.ts";
import { useAction } from "../ui/use-action.ts";
import { sizeOf } from "./files.ts";

export interface Changeset {
  channel: string;
  /** Absent until the files have first been listed. */
  state?: ChangesetState;
  error?: Error;
  /** Those that have been fetched. */
  files: ChangesetFile[];
  total: Changes;
  isComplete: boolean;
  fetchMore: () => void;
  refresh: () => void;
}

/** The files beyond those that the channel holds. `first` is the cursor that they start from. */
interface Rest {
  first?: string;
  /** That of the page that is wanted, or was last fetched. */
  cursor?: string;
  next?: string;
  files: ChangesetFile[];
  total?: Changes;
}

/** A live changeset of any size. */
export function useChangeset(channel: string): Changeset {
  const client = useClient();
  const { state, error, subscription } = useChannel("changeset", channel);
  const first = state?.files.at(-1)?._meta?.[MORE_KEY] as string | undefined;
  // The first of the other pages is always wanted, since it brings the total.
  const [rest, setRest] = useState<Rest>({ files: [] });
  if (rest.first !== first) setRest({ first, cursor: first, files: [] });

  const page = useRequest(
    "x-hostler/changes",
    rest.cursor === undefined ? undefined : { channel, cursor: rest.cursor },
  );
  useEffect(() => {
    if (!page.data) return;
    const { files, total, nextCursor: next } = page.data;
    // A page comes again after a reconnect.
    const ids = new Set(files.map(({ id }) => id));
    setRest((old) => ({ ...old, next, total, files: [...old.files.filter(({ id }) => !ids.has(id)), ...files] }));
  }, [page.data]);

  useEffect(
    () =>
      subscription?.onAction((action) => {
        if (action.type !== "changeset/filesReviewChanged") return;
        setRest((old) => ({ ...old, files: reduce("changeset", { status: "ready", files: old.files }, action).files }));
      }),
    [subscription],
  );

  // The host sees no edit that is made between turns, until a subscription makes it look again.
  const [refresh] = useAction(async () => (await client.subscribe("changeset", channel)).close());
  useEffect(() => {
    const lookAgain = () => client.status === "connected" && refresh();
    addEventListener("focus", lookAgain);
    return () => removeEventListener("focus", lookAgain);
  }, [client, refresh]);
  const files = useMemo(() => [...(state?.files ?? []), ...rest.files], [state?.files, rest.files]);
  const total = useMemo(() => rest.total ?? sizeOf(files), [rest.total, files]);
  const fetchMore = useCallback(
    () => setRest((old) => (old.next && old.next !== old.cursor ? { ...old, cursor: old.next } : old)),
    [],
  );
  return {
    channel,
    state: state?.status === "computing" ? undefined : state,
    error: error ?? page.error ?? (state?.error && new Error(state.error.message)),
    files,
    total,
    isComplete: first === undefined || (rest.total !== undefined && rest.next === undefined),
    fetchMore,
    refresh,
  };
}

/** Absent if the host does not offer it on this changeset. */
export const operationOf = ({ state }: Changeset, id: string): ChangesetOperation | undefined =>
  state?.operations?.find((operation) => operation.id === id);
