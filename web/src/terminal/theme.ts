import type { ITheme } from "@xterm/xterm";

const LIGHT: ITheme = {
  selectionBackground: "#4f55cc40",
  black: "#1b1c20",
  red: "#bb2630",
  green: "#17723b",
  yellow: "#8f5600",
  blue: "#0f65b3",
  magenta: "#8a3fb8",
  cyan: "#0b7079",
  white: "#c4c6cd",
  brightBlack: "#5f626c",
  brightRed: "#d6323d",
  brightGreen: "#1c8746",
  brightYellow: "#a66600",
  brightBlue: "#1a75c9",
  brightMagenta: "#9f4fd0",
  brightCyan: "#0e828d",
  brightWhite: "#f1f1f3",
};

const DARK: ITheme = {
  selectionBackground: "#9ba1ff4d",
  black: "#292b31",
  red: "#f7767b",
  green: "#58c985",
  yellow: "#edb453",
  blue: "#6cb6f7",
  magenta: "#c99bf5",
  cyan: "#56c7d1",
  white: "#cfd1d7",
  brightBlack: "#8a8e99",
  brightRed: "#ff9ea1",
  brightGreen: "#82dfa6",
  brightYellow: "#f6cd85",
  brightBlue: "#98cdfb",
  brightMagenta: "#dcbafb",
  brightCyan: "#86dde5",
  brightWhite: "#ffffff",
};

/** Its text and ground are those of the element that it is in. */
export function themeOf(element: HTMLElement, isDark: boolean): ITheme {
  const { color, backgroundColor } = getComputedStyle(element);
  const page = { foreground: color, cursor: color, background: backgroundColor, cursorAccent: backgroundColor };
  return { ...(isDark ? DARK : LIGHT), ...page };
}
