// Folders of the host's machine, whichever system it runs.
export const folderName = (path: string): string => path.split(/[\\/]/).at(-1) || path;

export function folderUri(path: string): string {
  const slashed = path.startsWith("/") ? path : `/${path.replaceAll("\\", "/")}`;
  return `file://${slashed.split("/").map(encodeURIComponent).join("/")}`;
}

export const folderPath = (uri: string): string =>
  uri.startsWith("file:") ? decodeURIComponent(new URL(uri).pathname).replace(/^\/(?=[a-z]:)/i, "") : uri;
