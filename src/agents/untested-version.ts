// The adapters use parts of their runtimes that change between releases, so a failure on another version says so.
import { type Agent, AgentError, asFailure } from "./agent.ts";
import { RUNTIME_PACKAGES, type RuntimeName, type Runtimes } from "./runtimes.ts";

export function blameUntestedVersion(agent: Agent, name: RuntimeName, runtimes: Runtimes): void {
  function explain(cause: unknown): never {
    const { kind, message } = asFailure(cause);
    const [installed, tested] = [runtimes.installedVersion(name), RUNTIME_PACKAGES[name].version];
    if ((kind !== "failed" && kind !== "crashed") || !installed || installed === tested) throw cause;
    const cure = `Version ${installed} is installed, and Hostler is tested with ${tested}. Run \`hostler agents add ${name}\`.`;
    throw new AgentError(kind, `${message}\n${cure}`, { cause });
  }
  const [probe, open] = [agent.probe.bind(agent), agent.open.bind(agent)];
  agent.probe = (signal, token) => probe(signal, token).catch(explain);
  agent.open = (context) => open(context).catch(explain);
}
