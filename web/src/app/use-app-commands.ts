import { Bell, BellOff, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useNotificationSwitch } from "../needs/notifications.ts";
import { type Command, useCommands } from "../palette/commands.ts";
import { TOKEN_KEY } from "../sign-in/pairing.ts";
import { writeStored } from "../ui/stored.ts";
import { useTheme } from "../ui/theme.ts";
import { PAGES } from "./pages.ts";

const THEMES = [
  { value: "system", label: "System theme", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
] as const;

const PAGE_COMMANDS: Command[] = PAGES.map(({ path, label, icon, key }) => ({
  id: path,
  label,
  icon,
  shortcut: key?.toUpperCase(),
  run: () => navigate(path),
}));

/** This browser's own settings. */
export function usePreferences(): (Command & { checked?: boolean })[] {
  const [theme, setTheme] = useTheme();
  const [notifies, toggleNotifications] = useNotificationSwitch();
  return useMemo(
    () => [
      ...THEMES.map(({ value, ...look }) => ({
        ...look,
        id: value,
        checked: value === theme,
        run: () => setTheme(value),
      })),
      {
        id: "notifications",
        label: `Turn notifications ${notifies ? "off" : "on"}`,
        icon: notifies ? BellOff : Bell,
        run: toggleNotifications,
      },
      { id: "sign-out", label: "Sign out", icon: LogOut, run: () => writeStored(TOKEN_KEY, undefined) },
    ],
    [theme, setTheme, notifies, toggleNotifications],
  );
}

export function useAppCommands(): void {
  const preferences = usePreferences();
  useCommands(useMemo(() => [...PAGE_COMMANDS, ...preferences], [preferences]));
}
