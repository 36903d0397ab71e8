import { FairTable } from "@proto/core";
import type { Scope } from "../isolation.js";

/** Remembers the servers that have left a list unanswered, across their restarts. */
export class ListTimeouts {
  /** For each such server, the methods that are overdue, and those that it has answered since. */
  readonly #servers = new FairTable<{ overdue: Set<string>; answered: Set<string> }>({
    what: "unresponsive servers",
    capacity: 1000,
    idleMs: 60 * 60 * 1000,
  });

  /** Whether there is reason to think that `method` will not be answered. */
  isExpected(source: Scope, method: string): boolean {
    return this.#servers.peek(keyOf(source))?.answered.has(method) === false;
  }

  overdue(source: Scope, method: string): void {
    const key = keyOf(source);
    const server = this.#servers.peek(key) ?? { overdue: new Set(), answered: new Set() };
    if (!server.overdue.has(method)) server.answered.clear();
    server.overdue.add(method);
    this.#servers.add(key, source.owner, server);
  }

  answered(source: Scope, method: string): void {
    const server = this.#servers.peek(keyOf(source));
    server?.overdue.delete(method);
    server?.answered.add(method);
    if (server?.overdue.size === 0) this.#servers.delete(keyOf(source));
  }

  clear(): void {
    this.#servers.clear();
  }
}

/** A requester's own server may be stuck on that requester's call, which says nothing of the others. */
function keyOf({ key, profile, spare }: Scope): string {
  return spare ? key : `all ${profile}`;
}
