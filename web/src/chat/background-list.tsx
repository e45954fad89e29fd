import type { BackgroundWork } from "hostler/client";
import { memo } from "react";
import { Link } from "wouter";
import { paths } from "../paths.ts";
import { Spinner } from "../ui/spinner.tsx";
import { useChat } from "./chat-context.ts";
import styles from "./chat-view.module.css";

/** The subagents and commands that run beside the chat's turns. */
export const BackgroundList = memo(function BackgroundList({ work }: { work?: BackgroundWork[] }) {
  const { session } = useChat();
  if (!work?.length) return null;
  return (
    <ul className={styles.background} aria-label="Running in the background">
      {work.map((each) => (
        <li key={each.id}>
          <Spinner />
          {each.kind === "subagent" ? (
            <>
              Subagent <Link href={paths.session(session, { chat: each.chat })}>{each.label}</Link>
            </>
          ) : (
            <>
              Running <code title={each.label}>{each.command}</code>
            </>
          )}
        </li>
      ))}
    </ul>
  );
});
