import { formatAge, type SearchHit, type Snippet, snippetPieces } from "hostler/client";
import { Link } from "wouter";
import { useAgentName } from "../host/channel.ts";
import { folderName } from "../host/folders.ts";
import { paths } from "../paths.ts";
import { titleOf } from "../sessions/facts.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { formatTime } from "../ui/time.ts";
import { plainSnippet } from "./plain-snippet.ts";
import styles from "./search.module.css";

const FIELD_LABELS = { title: "Title", message: "Message", reply: "Reply", tool: "Tool" };

export function Hit({ hit }: { hit: SearchHit }) {
  const { session, chat, isDefaultChat, agent, project, turn, time, snippets } = hit;
  const title = snippets.find(({ field }) => field === "title");
  const facts = [folderName(project), useAgentName(agent), turn && `turn ${turn.number}`];
  return (
    <li>
      <Link href={paths.session(session, { chat: isDefaultChat ? undefined : chat, turn: turn?.id })}>
        <AgentMark provider={agent} />
        <h2>{title ? <Marked snippet={title} /> : titleOf(hit)}</h2>
        <small>
          {facts.filter(Boolean).join(" · ")} ·{" "}
          <time dateTime={time} title={formatTime(time)}>
            {formatAge(time)}
          </time>
        </small>
        {snippets
          .filter((snippet) => snippet !== title)
          .map((snippet) => (
            <p key={snippet.field}>
              <Badge>{FIELD_LABELS[snippet.field]}</Badge>{" "}
              <span className={snippet.field === "tool" ? styles.code : undefined}>
                <Marked snippet={snippet} />
              </span>
            </p>
          ))}
      </Link>
    </li>
  );
}

function Marked({ snippet }: { snippet: Snippet }) {
  const pieces = snippetPieces(snippet.field === "reply" ? plainSnippet(snippet) : snippet);
  return pieces.map(({ text, isMatch }, index) => (isMatch ? <mark key={index}>{text}</mark> : text));
}
