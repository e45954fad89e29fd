import { Folder, FolderCheck } from "lucide-react";
import { useState } from "react";
import { folderName } from "../host/folders.ts";
import { useRequest } from "../host/request.ts";
import { type Choice, Picker } from "../ui/picker.tsx";

const TRAILING_SLASH = /(?<=.)[\\/]$/;

export const useFolders = (query: string | undefined) =>
  useRequest("sessionConfigCompletions", query === undefined ? undefined : { property: "folder", query });

/** The host's recent projects, or the folders that complete a typed path. */
export function FolderPicker({ onPick, onClose }: { onPick: (path: string) => void; onClose: () => void }) {
  const [query, setQuery] = useState("");
  const { data, latest, error } = useFolders(query);
  // A path that ends in a slash lists what is inside, and the folder itself must stay a choice.
  const typed = TRAILING_SLASH.test(query) ? query.replace(TRAILING_SLASH, "") : undefined;
  const around = useFolders(typed);
  const itself = around.data?.items.find(({ label }) => label === typed);

  const choices = (latest?.items ?? []).map(({ value, label, description }): Choice => ({
    id: value,
    label: folderName(value),
    icon: <Folder />,
    detail: description ?? label,
    onPick: () => onPick(value),
    onComplete: () => setQuery(`${label}/`),
  }));
  if (itself) {
    const { value } = itself;
    choices.unshift({
      id: value,
      label: "This folder",
      icon: <FolderCheck />,
      detail: value,
      onPick: () => onPick(value),
    });
  }
  return (
    <Picker
      label="Folder"
      placeholder="A project's name, or a path that starts with / or ~"
      query={query}
      onQuery={setQuery}
      choices={choices}
      isStale={!error && (!data || (typed !== undefined && !around.data))}
      empty={error?.message ?? "No folder matches on the host's machine."}
      footer={
        <>
          <kbd>Enter</kbd> chooses a folder, and <kbd>Tab</kbd> looks inside it.
        </>
      }
      onClose={onClose}
    />
  );
}
