import type { TaskEvent } from "@proto/core";
import type { Change, StoredTask, Watcher } from "@proto/tasks";
import type { Database, Observer } from "./database.js";

/**
 * What has been written: watchers are told of it, and those whom a commit of ours wakes are given
 * it without a read.
 */
export class News implements Observer {
  readonly watchers = new Set<Watcher>();
  readonly #db: () => Database;
  /** Of the last event that watchers know of. */
  #position = 0;
  /** The open transaction's changes, and the positions of its first and last events. */
  #written = new Map<string, Change>();
  #span?: [first: number, last: number];
  #committed?: Map<string, Change>;

  constructor(db: () => Database) {
    this.#db = db;
  }

  /** Passes over what is stored already. */
  start(): void {
    const sql = "SELECT max(position) AS last FROM events";
    this.#position = this.#db().all<{ last: number | null }>(sql)[0]?.last ?? 0;
  }

  begun(): void {
    this.#written = new Map();
    this.#span = undefined;
    this.#committed = undefined;
  }

  /** `position` is that of its last event, if it has any. */
  wrote({ task, events }: Change, position: number): void {
    const earlier = this.#written.get(task.id)?.events ?? [];
    this.#written.set(task.id, { task, events: earlier.concat(events) });
    if (events.length > 0) this.#span = [this.#span?.[0] ?? position - events.length + 1, position];
  }

  committed(): void {
    const changes = this.#written;
    // It is kept until the promises that the commit settles have run their course. No input is read
    // meanwhile, so nobody can have heard of a later write by another process.
    this.#committed = changes;
    queueMicrotask(() => process.nextTick(() => (this.#committed = undefined)));
    if (this.#span?.[0] !== this.#position + 1) {
      if (this.#span) this.poll();
      return;
    }
    this.#position = this.#span[1];
    for (const { task, events } of changes.values()) {
      if (events.length > 0) this.#tell(task.id, task.seq, task.seq === 1 ? task.owner : undefined);
    }
  }

  /** Looks for what other processes have written. */
  poll(): void {
    this.forget();
    let news: { id: string; seq: number; position: number; owner: string | null }[];
    try {
      news = this.#db().all(
        `SELECT task_id AS id, seq, position, iif(seq = 1, (SELECT owner FROM tasks WHERE id = task_id), NULL) AS owner
         FROM events WHERE position > ? ORDER BY position`,
        this.#position,
      );
    } catch {
      // Those who read or write get the error; the next poll looks again from the same place.
      return;
    }
    this.#position = news.at(-1)?.position ?? this.#position;
    for (const { id, seq, owner } of new Map(news.map((one) => [one.id, one])).values())
      this.#tell(id, seq, owner ?? undefined);
  }

  /** Call this before the file is read: that may show a later write, which no read may then hide. */
  forget(): void {
    this.#committed = undefined;
  }

  task(id: string): StoredTask | undefined {
    return this.#committed?.get(id)?.task;
  }

  /** The events after number `after`, if the commit that has just been made holds them all. */
  events(id: string, after: number): TaskEvent[] | undefined {
    const change = this.#committed?.get(id);
    if (change && after >= change.task.seq - change.events.length)
      return change.events.filter(({ seq }) => seq > after);
    // They will be read from the file, which may have later ones.
    this.#committed?.delete(id);
    return undefined;
  }

  #tell(id: string, seq: number, owner: string | undefined): void {
    for (const watcher of this.watchers) watcher.changed(id, seq, owner);
  }
}
