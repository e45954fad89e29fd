/** In the fragment, the code reaches no proxy's log. The result is safe inside an HTML attribute. */
export function signInLink(hostUrl: string, code: string): string {
  const { origin } = new URL(hostUrl.replace(/^ws/, "http"));
  return `${origin.replaceAll('"', "%22")}/#pair=${encodeURIComponent(code)}`;
}
