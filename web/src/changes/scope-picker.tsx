import { type ChangeScope, turnsOf } from "hostler/client";
import { useChannel } from "../host/channel.ts";
import { Menu } from "../ui/menu.tsx";

const TURNS_OFFERED = 20;
const TITLE_LENGTH = 70;

const SCOPES = [
  { kind: "session", label: "This session", description: "What the agent has changed since it began" },
  { kind: "uncommitted", label: "Uncommitted", description: "All that differs from the last commit" },
  { kind: "branch", label: "Branch", description: "All that differs from the base branch" },
] as const;

/** The scope that an address names. */
export function scopeOf(query: URLSearchParams): ChangeScope {
  const turnId = query.get("turn");
  if (turnId) return { kind: "turn", turnId };
  return { kind: SCOPES.find(({ kind }) => kind === query.get("scope"))?.kind ?? "session" };
}

interface ScopePickerProps {
  chat: string;
  scope: ChangeScope;
  onChange: (query: { scope?: string; turn?: string }) => void;
}

export function ScopePicker({ chat, scope, onChange }: ScopePickerProps) {
  const { state } = useChannel("chat", chat, { view: { turns: TURNS_OFFERED } });
  const turns = (state ? turnsOf(state) : []).slice(-TURNS_OFFERED).toReversed();
  const items = [
    ...SCOPES.map(({ kind, ...item }) => ({
      ...item,
      checked: scope.kind === kind,
      onSelect: () => onChange({ scope: kind }),
    })),
    ...turns.map(({ id, message }, age) => ({
      label: age === 0 ? "Last turn" : age === 1 ? "The turn before" : `${age} turns before`,
      description: message.text.length > TITLE_LENGTH ? `${message.text.slice(0, TITLE_LENGTH)}…` : message.text,
      checked: scope.kind === "turn" && scope.turnId === id,
      onSelect: () => onChange({ turn: id }),
    })),
  ];
  return (
    <Menu
      label="Show changes of"
      variant="secondary"
      text={items.find(({ checked }) => checked)?.label ?? "One turn"}
      items={items}
    />
  );
}
