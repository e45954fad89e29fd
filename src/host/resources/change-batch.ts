import type { ChangeType } from "../../workspace/files/watcher.ts";

/** Changes that have yet to be sent, with those to one path merged into their net effect. */
export class ChangeBatch {
  readonly #changes = new Map<string, ChangeType>();

  get isEmpty(): boolean {
    return this.#changes.size === 0;
  }

  add(path: string, type: ChangeType): void {
    const earlier = this.#changes.get(path);
    if (earlier === "added" && type === "deleted") this.#changes.delete(path);
    else if (earlier === "deleted" && type === "added") this.#changes.set(path, "updated");
    else if (earlier !== "added") this.#changes.set(path, type);
  }

  /** Removes the oldest. */
  take(limit: number): [path: string, type: ChangeType][] {
    const taken: [string, ChangeType][] = [];
    for (const change of this.#changes) {
      if (taken.length === limit) break;
      taken.push(change);
      this.#changes.delete(change[0]);
    }
    return taken;
  }
}
