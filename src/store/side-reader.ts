// SQLite cannot pause a query, so one that may take long runs on a thread and a connection of its own.
import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

type Answer<Row> = { rows: Row[] } | { failure: string };

const IDLE_MS = 30_000;

const THREAD = `
  const { parentPort, workerData } = require("node:worker_threads");
  const { DatabaseSync } = require(workerData.driver);
  const connection = new DatabaseSync(workerData.file, { readOnly: true, timeout: 2000 });
  const statements = {};
  parentPort.on("message", ({ sql, values }) => {
    try {
      parentPort.postMessage({ rows: (statements[sql] ??= connection.prepare(sql)).all(...values) });
    } catch (error) {
      parentPort.postMessage({ failure: error.message });
    }
  });
`;

/** Reads what has been committed, one query at a time. Its thread lasts only while it is in use. */
export class SideReader {
  readonly #file: string;
  #thread: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.#file = file;
  }

  rows<Row>(sql: string, ...values: (string | number)[]): Promise<Row[]> {
    const rows = this.#last.then(() => this.#ask<Row>({ sql, values }));
    this.#last = rows.catch(() => {});
    return rows;
  }

  /** Resolves once the queries asked so far are over. The next one starts a new thread. */
  async rest(): Promise<void> {
    await (this.#last = this.#last.then(() => {
      const thread = this.#thread;
      this.#thread = undefined;
      clearTimeout(this.#idleTimer);
      return thread?.terminate();
    }));
  }

  async #ask<Row>(query: object): Promise<Row[]> {
    const thread = (this.#thread ??= this.#start());
    clearTimeout(this.#idleTimer);
    thread.ref();
    try {
      thread.postMessage(query, []);
      const [answer] = (await once(thread, "message")) as [Answer<Row>];
      if ("failure" in answer) throw new Error(answer.failure);
      return answer.rows;
    } finally {
      thread.unref();
      this.#idleTimer = setTimeout(() => void this.rest(), IDLE_MS).unref();
    }
  }

  #start(): Worker {
    const driver = createRequire(import.meta.url).resolve("@photostructure/sqlite");
    const thread = new Worker(THREAD, { eval: true, execArgv: [], workerData: { driver, file: this.#file } });
    // The query that is waiting fails with it.
    return thread.on("error", () => (this.#thread = undefined));
  }
}
