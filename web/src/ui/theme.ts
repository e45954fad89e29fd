import { useMediaQuery } from "./media.ts";
import { useStored } from "./stored.ts";

export type Theme = "system" | "light" | "dark";

export const useTheme = () => useStored<Theme>("theme", "system");

export function useDarkMode(): boolean {
  const [theme] = useTheme();
  const systemIsDark = useMediaQuery("(prefers-color-scheme: dark)");
  return theme === "system" ? systemIsDark : theme === "dark";
}
