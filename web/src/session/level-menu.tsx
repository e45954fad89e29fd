import type { ConfigSchema } from "hostler/client";
import { Shield, ShieldAlert } from "lucide-react";
import { levelsIn } from "../host/levels.ts";
import { Menu } from "../ui/menu.tsx";

interface LevelMenuProps {
  schema: ConfigSchema;
  level: unknown;
  onChange: (level: string) => void;
}

export function LevelMenu({ schema, level, onChange }: LevelMenuProps) {
  const levels = levelsIn(schema);
  return (
    <Menu
      label="Permissions"
      size="sm"
      icon={level === "full" ? ShieldAlert : Shield}
      text={<span className="wide-only">{levels.find(({ value }) => value === level)?.label}</span>}
      items={levels.map(({ value, ...words }) => ({
        ...words,
        checked: value === level,
        onSelect: () => onChange(value),
      }))}
    />
  );
}
