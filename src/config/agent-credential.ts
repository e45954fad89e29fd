// How a process that a hosted agent has started knows that it is not the person's.

export interface HostAccess {
  url: string;
  token: string;
}

export const agentCredentialEnv = ({ url, token }: HostAccess): Record<string, string> => ({
  HOSTLER_AGENT_TOKEN: token,
  HOSTLER_AGENT_URL: url,
});

export function agentCredentialIn(env: NodeJS.ProcessEnv): HostAccess | undefined {
  return env.HOSTLER_AGENT_TOKEN ? { url: env.HOSTLER_AGENT_URL ?? "", token: env.HOSTLER_AGENT_TOKEN } : undefined;
}

export function mcpUrlOf(hostUrl: string): string {
  const { origin, pathname } = new URL(hostUrl.replace(/^ws/, "http"));
  return `${origin}${pathname.replace(/\/$/, "")}/mcp`;
}
