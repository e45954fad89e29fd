import { Redirect, useSearchParams } from "wouter";
import { useRequest } from "../host/request.ts";
import { paths } from "../paths.ts";
import { Loading } from "../ui/states.tsx";
import { MissingSession } from "./missing-session.tsx";

/** Leads from any spelling of a session or chat to its page. */
export function OpenTarget() {
  const [query] = useSearchParams();
  const { data, error } = useRequest("x-hostler/resolveTarget", { target: query.get("target") ?? "" });
  if (error) return <MissingSession reason={error.message} />;
  if (!data) return <Loading />;
  const place = { chat: data.isDefaultChat ? undefined : data.chat, turn: query.get("turn") ?? undefined };
  return <Redirect replace to={paths.session(data.session, place)} />;
}
