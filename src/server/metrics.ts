// Prometheus's text format. Everything is read when it is asked for, so a host that nobody scrapes pays nothing.
import type { Services } from "./methods/handlers.ts";

type Sample = [labels: Record<string, string>, value: number];
type Metric = [name: string, help: string, samples: number | Sample[]];

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export function renderMetrics({ host, gate, status }: Services): string {
  const { version, sessions, runningTurns, startedAt } = status();
  const { database } = host.store;
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  const turns = [...host.turnLog.counts].flatMap(([agent, counts]) =>
    Object.entries(counts).map(([outcome, count]): Sample => [{ agent, outcome }, count]),
  );
  const count = (sql: string) => database.value<number>(sql) ?? 0;
  const metrics: Metric[] = [
    ["hostler_info", "The host's version.", [[{ version }, 1]]],
    ["hostler_healthy", "0 while the host cannot store anything.", host.health.problem ? 0 : 1],
    ["hostler_sessions", "Listed sessions.", sessions],
    ["hostler_turns_running", "Turns that have started and not ended.", runningTurns],
    ["hostler_turns_total", "Turns that have ended.", turns],
    ["hostler_messages_queued", "Messages that wait in an inbox.", host.store.inbox.count()],
    ["hostler_connections", "Open WebSockets.", gate.guests.size],
    ["hostler_refusals_total", "Requests refused for their token, code, Host or Origin.", gate.refusals],
    ["hostler_database_bytes", "The database's size.", count("PRAGMA page_count") * count("PRAGMA page_size")],
    ["process_start_time_seconds", "When the host started.", Date.parse(startedAt) / 1000],
    ["process_cpu_seconds_total", "CPU time, without that of agents.", (user + system) / 1e6],
    ["process_resident_memory_bytes", "Resident memory, without that of agents.", rss],
    ["nodejs_heap_size_used_bytes", "JavaScript heap in use.", heapUsed],
  ];
  return metrics.flatMap(render).join("\n");
}

function render([name, help, samples]: Metric): string[] {
  const lines =
    typeof samples === "number" ? [`${name} ${samples}`] : samples.map((sample) => renderSample(name, sample));
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...lines];
}

function renderSample(name: string, [labels, value]: Sample): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
  return `${name}{${pairs.join(",")}} ${value}`;
}
