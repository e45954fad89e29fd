// A project is the same on two machines if its git remote is.
import { gitIn } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { Lanes } from "../host/lanes.ts";

const WITH_SCHEME = /^[a-z][a-z\d+.-]*:\/\/(?:.*@(?=[^/]*\/))?([^/]*?)(?::\d*)?(\/.*)$/i;
const FILE_URL = /^file:\/\/[^/]*/i;
const SCP_LIKE = /^(?:[^/]*@)?([^/:]{2,}):([^:\s]\S*)$/;

/** One spelling, such as `github.com/acme/app`, with no user, password or port. Absent for a relative path. */
export function normalizeRemote(url: string): string | undefined {
  const text = url.trim().replace(FILE_URL, "");
  const bare = (path: string) => path.replace(/\/+$/, "").replace(/\/?\.git$/i, "");
  if (text.startsWith("/")) return bare(text);
  const [, server, path] = (text.includes("://") ? WITH_SCHEME : SCP_LIKE).exec(text) ?? [];
  // The large forges pay no heed to letter case, and people's remotes differ in it.
  return server && path ? `${server}/${bare(path.replace(/^\/+|[?#].*/g, ""))}`.toLowerCase() : undefined;
}

/** The remotes of this host's projects, kept so that a transaction can look one up. */
export class Remotes {
  readonly #host: Host;
  readonly #onChange: (remote: string) => void;
  readonly #byProject = new Map<string, string | undefined>();
  readonly #lanes = new Lanes();
  #isClosed = false;

  constructor(host: Host, onChange: (remote: string) => void) {
    this.#host = host;
    this.#onChange = onChange;
  }

  of(project: string): string | undefined {
    return this.#byProject.get(project);
  }

  /** Of several clones, the first that was noted. */
  projectWith(remote: string): string | undefined {
    for (const [project, each] of this.#byProject) if (each === remote) return project;
    return undefined;
  }

  /** Has its remote read in due course, one project at a time, unless that has been done. */
  note(project: string): void {
    if (this.#byProject.has(project)) return;
    this.#byProject.set(project, undefined);
    void this.#lanes.run("", async () => this.#isClosed || this.read(project));
  }

  close(): void {
    this.#isClosed = true;
  }

  /** That of `origin`, or else the first. Never rejects: a project that git cannot read has none. */
  async read(project: string): Promise<string | undefined> {
    const git = gitIn(this.#host, { cwd: project, project });
    const listed = (await git?.run(["remote", "--verbose"]).catch(() => "")) ?? "";
    const urls = [...listed.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
    const url = (urls.find(([, name]) => name === "origin") ?? urls[0])?.[2];
    const remote = url === undefined ? undefined : normalizeRemote(url);
    const isNews = remote !== this.#byProject.get(project);
    this.#byProject.set(project, remote);
    if (isNews && remote) this.#onChange(remote);
    return remote;
  }
}
