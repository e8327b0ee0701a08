// A syncing store for Colyseus, set up as Kifu's SQLite log is: a write-ahead log, a sync at each
// commit, an index by match, a writing thread, and one commit for all that waited meanwhile.

import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

export class History {
  #waiting = [];
  #committing = false;

  static async open(file) {
    const history = new History();
    history.writer = new Worker(new URL(import.meta.url), { workerData: file });
    await once(history.writer, "message");
    return history;
  }

  /** Resolves once the entry is on disk. */
  append(room, entry) {
    if (!this.#committing) setImmediate(() => this.#commitWaiting());
    this.#committing = true;
    return new Promise((done) => this.#waiting.push({ row: [room, JSON.stringify(entry)], done }));
  }

  async #commitWaiting() {
    while (this.#waiting.length) {
      const batch = this.#waiting.splice(0);
      this.writer.postMessage(batch.map(({ row }) => row));
      await once(this.writer, "message");
      for (const { done } of batch) done();
    }
    this.#committing = false;
  }
}

if (!isMainThread) {
  const { default: Database } = await import("better-sqlite3");
  const database = new Database(workerData);
  database.exec(`
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=FULL;
    PRAGMA fullfsync=ON;
    CREATE TABLE entries (position INTEGER PRIMARY KEY, room TEXT NOT NULL, data TEXT NOT NULL);
    CREATE INDEX by_room ON entries(room);
  `);
  const insert = database.prepare("INSERT INTO entries (room, data) VALUES (?, ?)");
  const commit = database.transaction((rows) => {
    for (const row of rows) insert.run(row);
  });
  parentPort.on("message", (rows) => {
    commit(rows);
    parentPort.postMessage("committed");
  });
  parentPort.postMessage("ready");
}
