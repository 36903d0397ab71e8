import { type Caller, FairTable, type Logger, ProtoError } from "@proto/core";
import type { Served } from "../backends/served.js";
import type { LoadedConfig } from "../config/load.js";
import { hasOwnKey } from "../health/blame.js";
import { Numbers } from "../telemetry/series.js";

/** Why routes pass a backend over. */
type RestReason = "rate_limited" | "key_refused" | "down";

/** How long a rest is, where the backend does not say. */
const restMs = { rate_limited: 5000, key_refused: 60_000, down: 5000 };
const maxRestMs = 10 * 60_000;
const maxCallers = 10_000;

export interface Rest {
  reason: RestReason;
  /** By `performance.now()`. */
  until: number;
  /** What callers and operators are told. It holds none of the backend's words about its key. */
  message: string;
  /** A refused key is tried again at a reload. */
  config: LoadedConfig;
}

interface Health {
  /** For all callers. */
  rest?: Rest;
  /** Where the backend can tell callers apart, what it says to one need not hold for the others. */
  callers?: FairTable<Rest>;
  /** It stays until the key is taken again. */
  keyProblem?: string;
}

/** What routes have learned on this node of the backends that cannot take calls just now. */
export class Rests {
  readonly #logger: Logger;
  readonly #config: () => LoadedConfig;
  /** A backend whose settings a reload has changed is a new one, and starts afresh. */
  readonly #health = new WeakMap<Served, Health>();
  readonly #begun = new Numbers(
    "counter",
    "proto_backend_rests_total",
    "Times that routes began to pass a backend over.",
    ["backend", "reason"],
  );

  constructor(logger: Logger, config: () => LoadedConfig) {
    this.#logger = logger;
    this.#config = config;
  }

  /** The rest that keeps this caller's calls from the backend now. */
  of(served: Served, caller: Caller): Rest | undefined {
    return this.#latest(served, caller).find((rest) => this.#holds(rest));
  }

  /** The rest that holds for all callers. */
  restOf(served: Served): Rest | undefined {
    const rest = this.#health.get(served)?.rest;
    return rest && this.#holds(rest) ? rest : undefined;
  }

  /** For a backend that a check has found well. */
  clear(served: Served): void {
    this.#health.delete(served);
  }

  /**
   * Makes a call, and rests the backend if its failure holds for the next call too. After a rest,
   * one call finds out whether the backend is back, while the others still pass it over. Only a pool
   * rests one that is down: a fallback is second best, and is left as soon as it can be.
   */
  async watch<T>(
    served: Served,
    caller: Caller,
    call: () => Promise<T>,
    isInPool: boolean,
  ): Promise<T> {
    const past = this.#latest(served, caller);
    const trials = past.filter(({ reason }) => reason !== "rate_limited");
    for (const rest of trials) {
      rest.until = performance.now() + restMs[rest.reason];
      rest.config = this.#config();
    }
    const keyProblem = this.#health.get(served)?.keyProblem;
    try {
      const result = await call();
      for (const rest of past) this.#end(served, caller, rest);
      if (keyProblem) this.#keyTaken(served, caller);
      return result;
    } catch (thrown) {
      // A failure that says nothing of the backend, such as a cancel, leaves it to the next call.
      for (const rest of trials) rest.until = 0;
      const error = ProtoError.from(thrown);
      const isTurnedAway = error.fault === "key" || error.fault === "access";
      if (isTurnedAway && hasOwnKey(served.connected, caller))
        throw error.with({ fault: "request" });
      const reason = reasonOf(error);
      if (!reason || (reason === "down" && !isInPool)) throw thrown;
      const rest = this.#begin(served, caller, reason, error);
      throw reason === "down" || error.dispatched || error.isAnswer ? thrown : refusalOf(rest);
    }
  }

  /** The backend denied a call access, and another has taken that call: so its key is what lacks a right. */
  lacksAccess(served: Served, caller: Caller, error: ProtoError): void {
    this.#begin(served, caller, "key_refused", error);
  }

  /** In Prometheus's text format. */
  metrics(all: Served[]): string {
    const help = "1 from when a route finds a backend's key refused, until it is taken again.";
    const refused = new Numbers("gauge", "proto_backend_key_refused", help, ["backend"]);
    for (const served of all)
      refused.set([served.backend.name], this.#health.get(served)?.keyProblem ? 1 : 0);
    return `${this.#begun.render()}\n${refused.render()}`;
  }

  #holds({ reason, until, config }: Rest): boolean {
    return until > performance.now() && (reason !== "key_refused" || config === this.#config());
  }

  /** With those that have run out. */
  #latest(served: Served, caller: Caller): Rest[] {
    const { rest, callers } = this.#health.get(served) ?? {};
    const isCallersToo = rest && (rest.reason === "down" || !hasOwnKey(served.connected, caller));
    const own = callers?.peek(caller.id);
    return [...(own ? [own] : []), ...(isCallersToo ? [rest] : [])];
  }

  #begin(served: Served, caller: Caller, reason: RestReason, error: ProtoError): Rest {
    const { name } = served.backend;
    const health = this.#health.get(served) ?? {};
    this.#health.set(served, health);
    const asked = reason === "key_refused" ? undefined : error.retryAfterMs;
    const until = performance.now() + Math.min(asked ?? restMs[reason], maxRestMs);
    const rest = { reason, until, message: describe(name, reason, error), config: this.#config() };

    // Some callers may have a login of their own, which only the backend's adapter knows of. And what
    // an agent meets at its model may be about its caller, which the agent does not know. A key may
    // lack only a right that this caller's requests need.
    const isToldApart =
      served.connected.forward?.identity !== undefined ||
      error.code === "unauthenticated" ||
      error.fault === "access" ||
      served.connected.family === "model";
    const isCallers = hasOwnKey(served.connected, caller) || (reason !== "down" && isToldApart);
    const before = isCallers ? health.callers?.peek(caller.id) : health.rest;
    // The calls that were under way fail one after another, and must not cut the rest short.
    const isResting = before !== undefined && this.#holds(before);
    const kept = isResting && before.until > until ? before : rest;
    if (!isResting) this.#begun.add([name, reason]);
    if (!isCallers) health.rest = kept;
    else {
      health.callers ??= new FairTable({ what: "callers' rests", capacity: maxCallers });
      health.callers.add(caller.id, "", kept);
    }
    if (reason === "key_refused" && !health.keyProblem) {
      health.keyProblem = rest.message;
      const advice = "Routes pass it over, and try it again each minute and at a reload.";
      this.#logger.error({ backend: name }, `${rest.message} ${advice}`);
    }
    return rest;
  }

  #end(served: Served, caller: Caller, rest: Rest): void {
    const health = this.#health.get(served);
    if (health?.rest === rest) health.rest = undefined;
    else if (health?.callers?.peek(caller.id) === rest) health.callers.delete(caller.id);
  }

  /** Any caller's call shows that, as the one who was refused may never call again. */
  #keyTaken(served: Served, caller: Caller): void {
    const health = this.#health.get(served);
    if (!health?.keyProblem || hasOwnKey(served.connected, caller)) return;
    const { name } = served.backend;
    health.keyProblem = undefined;
    this.#logger.info({ backend: name }, `"${name}" takes its key again.`);
  }
}

/** The error for a call that a rest keeps from its backend. */
export function refusalOf({ reason, until, message }: Rest): ProtoError {
  if (reason === "key_refused") return new ProtoError("backend_failed", message, { fault: "key" });
  const retryAfterMs = Math.max(Math.ceil(until - performance.now()), 0);
  const advice = `Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
  return new ProtoError("rate_limited", `${message} ${advice}`, { retryAfterMs, fault: "rate" });
}

/** The gateway's own limits, a caller's budget and a call that takes too long rest nothing. */
function reasonOf({ code, fault }: ProtoError): RestReason | undefined {
  if (fault === "key") return "key_refused";
  if (fault === "rate") return "rate_limited";
  return code === "unavailable" && fault === undefined ? "down" : undefined;
}

function describe(name: string, reason: RestReason, { code, message }: ProtoError): string {
  if (reason === "rate_limited") return `"${name}" is rate limited.`;
  // Of a key that is refused, only the error for spent credit is in the backend's own words.
  return code === "rate_limited" ? `"${name}" has no credit left.` : message;
}
