import { FairTable } from "@proto/core";
import type { Seat } from "../isolation.js";

interface Silence {
  overdue: Set<string>;
  /** The methods that it has answered since. */
  answered: Set<string>;
}

/** Remembers the servers that have left a list unanswered, across their restarts. */
export class Silences {
  readonly #silences = new FairTable<Silence>({
    what: "silent servers",
    capacity: 1000,
    idleMs: 60 * 60 * 1000,
  });

  /** Whether there is reason to think that `method` will not be answered. */
  has(source: Seat, method: string): boolean {
    const silence = this.#silences.peek(scopeOf(source));
    return silence !== undefined && !silence.answered.has(method);
  }

  overdue(source: Seat, method: string): void {
    const scope = scopeOf(source);
    const silence = this.#silences.peek(scope) ?? { overdue: new Set(), answered: new Set() };
    if (!silence.overdue.has(method)) silence.answered.clear();
    silence.overdue.add(method);
    this.#silences.add(scope, source.owner, silence);
  }

  answered(source: Seat, method: string): void {
    const scope = scopeOf(source);
    const silence = this.#silences.peek(scope);
    silence?.overdue.delete(method);
    silence?.answered.add(method);
    if (silence?.overdue.size === 0) this.#silences.delete(scope);
  }

  clear(): void {
    this.#silences.clear();
  }
}

/** A party's own server may be silent for what that party made it do, which says nothing of others'. */
function scopeOf({ key, setup, spare }: Seat): string {
  return spare ? key : `all ${setup}`;
}
