import { type ChangeScope, changesetUri } from "hostler/client";
import { FileDiff as FileDiffIcon, FolderGit2 } from "lucide-react";
import { useState } from "react";
import type { ViewType } from "react-diff-view";
import { useChannel } from "../host/channel.ts";
import { chatOfParam } from "../paths.ts";
import { useIsPhone } from "../ui/media.ts";
import { useQuery } from "../ui/query.ts";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { useStored } from "../ui/stored.ts";
import styles from "./changes.module.css";
import { useComments } from "./comments/use-comments.ts";
import { FileBrowser } from "./file-browser.tsx";
import { OperationDialog, type PlannedOperation } from "./operation-dialog.tsx";
import { scopeOf, ScopePicker } from "./scope-picker.tsx";
import { Toolbar } from "./toolbar.tsx";
import { useChangeset } from "./use-changeset.ts";

export function ChangesView({ session }: { session: string }) {
  const { state, error } = useChannel("session", session);
  const [query] = useQuery();
  if (error) return <ErrorState error={error} />;
  if (!state?.defaultChat) return <Loading />;
  if (!state.changesets) {
    return (
      <EmptyState icon={FolderGit2} title="Changes are not tracked here">
        This session's folder is not in a git repository.
      </EmptyState>
    );
  }
  const peer = query.get("chat");
  const chat = peer ? chatOfParam(peer) : state.defaultChat;
  return <Review key={chat} session={session} chat={chat} title={state.title} scope={scopeOf(query)} />;
}

interface ReviewProps {
  session: string;
  chat: string;
  title: string;
  scope: ChangeScope;
}

function Review({ session, chat, title, scope }: ReviewProps) {
  const changeset = useChangeset(changesetUri(chat, scope));
  const comments = useComments(session, chat);
  const [, changeQuery] = useQuery();
  const [planned, setPlanned] = useState<PlannedOperation>();
  const [preferred, setLayout] = useStored<ViewType>("diffLayout", "unified");
  const layout = useIsPhone() ? "unified" : preferred;

  function body() {
    if (changeset.error) {
      return <ErrorState title="The changes could not be listed" error={changeset.error} onRetry={changeset.refresh} />;
    }
    if (!changeset.state) return <Loading label="Comparing files" />;
    if (changeset.files.length > 0) {
      return <FileBrowser key={changeset.channel} {...{ changeset, comments, layout }} onPlan={setPlanned} />;
    }
    return (
      <EmptyState icon={FileDiffIcon} title="No changes">
        {scope.kind === "turn" ? "That turn changed no files." : "Files show here as they change."}
      </EmptyState>
    );
  }

  return (
    <div className={styles.view}>
      <Toolbar {...{ changeset, comments, layout }} onLayout={setLayout} onPlan={setPlanned}>
        <ScopePicker
          chat={chat}
          scope={scope}
          onChange={(chosen) => changeQuery({ scope: undefined, turn: undefined, file: undefined, ...chosen })}
        />
      </Toolbar>
      {body()}
      {planned && (
        <OperationDialog
          channel={changeset.channel}
          {...{ chat, title }}
          {...planned}
          onClose={() => setPlanned(undefined)}
        />
      )}
    </div>
  );
}
