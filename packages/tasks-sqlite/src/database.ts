import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { ProtoError } from "@proto/core";
import { toColumn } from "./column.js";
import { explain, isBusy, isCorrupt } from "./failure.js";
import { checkVersion, lockWaitMs, openDatabase } from "./open.js";
import { migrations } from "./schema.js";

type Value = string | number | null;

type RunResult = { changes: number; lastInsertRowid: number };

export interface Observer {
  /** What follows, up to `committed`, is one transaction. It may also come to nothing. */
  begun(): void;
  committed(): void;
}

interface Write {
  apply(): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  giveUpAt: number;
}

/** How soon a lock that another process holds is tried again. */
const lockRetryMs = 2;

/** A connection whose writes are grouped: all that arrive in one turn of the loop share one fsync. */
export class Database {
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  readonly #observer: Observer;
  #writes: Write[] = [];
  #runs = 0;
  #isOpen = true;
  /** Once the file has shown damage, any write could spread it. */
  #damage?: ProtoError;

  constructor(path: string, observer: Observer) {
    this.#connection = openDatabase(path, migrations);
    this.#observer = observer;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() => this.#prepared(sql).all(...values.map(toColumn)) as Row[]);
  }

  /** Only inside `write`, which must make no change by `all`. */
  run(sql: string, ...values: Value[]): RunResult {
    this.#runs++;
    return this.#guard(() => this.#prepared(sql).run(...values.map(toColumn))) as RunResult;
  }

  /**
   * Resolves once what `apply` did is on disk. If it throws, it is undone and the others are not,
   * though they may be applied again.
   */
  write<T>(apply: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUpAt = performance.now() + lockWaitMs;
      if (this.#writes.push({ apply, resolve, reject, giveUpAt } as Write) === 1)
        setImmediate(() => this.#commit(0));
    });
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#commit(lockWaitMs);
    this.#isOpen = false;
    // The driver closes for good only once the statements are collected, which an exit does not wait
    // for. So the log is merged here, and the file is whole by itself.
    try {
      if (!this.#damage)
        this.#connection.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // With no room for that, the log stays, and the next start reads it.
    }
    this.#statements.clear();
    this.#connection.close();
  }

  #commit(blockMs: number): void {
    const writes = this.#writes;
    this.#writes = [];
    if (writes.length === 0) return;
    try {
      const settlers = this.#apply(writes, blockMs);
      this.run("COMMIT");
      for (const settle of settlers) settle();
    } catch (error) {
      if (this.#isOpen && this.#connection.isTransaction) this.run("ROLLBACK");
      const mayWait = blockMs === 0 && isBusy((error as Error).cause);
      for (const write of writes) {
        if (mayWait && write.giveUpAt > performance.now()) this.#writes.push(write);
        else write.reject(error);
      }
      if (this.#writes.length > 0) setTimeout(() => this.#commit(0), lockRetryMs);
      return;
    }
    this.#observer.committed();
  }

  /** SQLite waits for a lock by stopping the thread, and with it every reader and stream of ours. */
  #begin(blockMs: number): void {
    if (this.#damage) throw this.#damage;
    this.#guard(() => {
      try {
        this.#connection.exec(`PRAGMA busy_timeout = ${blockMs}; BEGIN IMMEDIATE`);
      } finally {
        this.#connection.exec(`PRAGMA busy_timeout = ${lockWaitMs}`);
      }
      // A newer release that shares the file may have migrated it since we opened it.
      checkVersion(this.#prepared("PRAGMA user_version").all()[0].user_version, migrations.length);
    });
    this.#observer.begun();
  }

  /**
   * Gives what settles each write. A savepoint for each would copy every page that it touches, so a
   * write that fails half done, which is rare, is undone by beginning again without it.
   */
  #apply(writes: Write[], blockMs: number): (() => void)[] {
    const failed = new Map<Write, unknown>();
    for (;;) {
      this.#begin(blockMs);
      const settlers: (() => void)[] = [];
      for (const write of writes) {
        const runs = this.#runs;
        try {
          if (failed.has(write)) throw failed.get(write);
          const value = write.apply();
          settlers.push(() => write.resolve(value));
        } catch (error) {
          // A full disk or an I/O error takes the whole transaction with it.
          if (this.#damage || !this.#connection.isTransaction) throw error;
          failed.set(write, error);
          if (this.#runs > runs) break;
          settlers.push(() => write.reject(error));
        }
      }
      if (settlers.length === writes.length) return settlers;
      this.run("ROLLBACK");
    }
  }

  #prepared(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(use: () => T): T {
    if (!this.#isOpen) throw new ProtoError("shutdown", "The task store is closed.");
    try {
      return use();
    } catch (cause) {
      const message = `The task store failed: ${explain(cause)}`;
      const error = new ProtoError("unavailable", message, { cause });
      if (isCorrupt(cause)) this.#damage = error;
      throw error;
    }
  }
}
