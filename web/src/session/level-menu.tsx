import type { ConfigSchema } from "hostler/client";
import { Shield, ShieldAlert } from "lucide-react";
import { Menu } from "../ui/menu.tsx";
import styles from "./session.module.css";

/** The permission levels, in the host's words. */
export function levelsIn({ properties: { permissionLevel } }: ConfigSchema) {
  return (permissionLevel?.enum ?? []).map((value, index) => ({
    value,
    label: permissionLevel?.enumLabels?.[index] ?? value,
    description: permissionLevel?.enumDescriptions?.[index],
  }));
}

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
      text={<span className={styles.wideOnly}>{levels.find(({ value }) => value === level)?.label}</span>}
      items={levels.map(({ value, ...words }) => ({
        ...words,
        checked: value === level,
        onSelect: () => onChange(value),
      }))}
    />
  );
}
