import { createHmac, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Backends, FairTable, type Json, type ProtoError, stringifyJson } from "@proto/core";
import type { Invocation } from "../exchange.js";
import { noteLoss, rightsLost } from "../rights.js";
import type { Call } from "./call.js";

/** Modern calls between two rounds. The `requestState` that names one is signed, and good once. */
export class SuspendedCalls {
  readonly #key = randomBytes(32);
  readonly #calls = new FairTable<{ call: Call; args: Json; hasLost(): boolean }>({
    what: "calls waiting for input",
    capacity: 1000,
    idleMs: 60 * 60 * 1000,
    drop: ({ call }, reason) => call.abort(reason),
  });
  readonly #backends: Backends;
  readonly #unwatch?: () => void;

  constructor(backends: Backends) {
    this.#backends = backends;
    this.#unwatch = backends.watch?.(() => {
      for (const [id, { call, hasLost }] of this.#calls.entries()) {
        if (!hasLost()) continue;
        this.#calls.delete(id);
        call.abort(rightsLost());
      }
    });
  }

  /** Returns the `requestState` with which the same caller can repeat the same request. */
  suspend(call: Call, invocation: Invocation): string {
    const id = randomUUID();
    const { exchange, params } = invocation;
    const hasLost = noteLoss(this.#backends, exchange.caller);
    this.#calls.add(id, exchange.caller.id, { call, args: params.arguments ?? {}, hasLost });
    return this.#sign(id, invocation);
  }

  take(state: string, invocation: Invocation): Call | undefined {
    const [id = ""] = state.split(".", 1);
    const given = Buffer.from(state);
    const expected = Buffer.from(this.#sign(id, invocation));
    const isSigned = given.length === expected.length && timingSafeEqual(given, expected);
    const suspended = isSigned ? this.#calls.get(id, invocation.exchange.caller.id) : undefined;
    if (!suspended || !isDeepStrictEqual(suspended.args, invocation.params.arguments ?? {}))
      return undefined;
    this.#calls.delete(id);
    return suspended.call;
  }

  close(reason: ProtoError): void {
    this.#unwatch?.();
    for (const { call } of this.#calls.clear()) call.abort(reason);
  }

  #sign(id: string, { method, params: { name, uri }, exchange }: Invocation): string {
    const subject = stringifyJson({
      id,
      caller: exchange.caller.id,
      at: exchange.backend,
      method,
      name,
      uri,
    });
    return `${id}.${createHmac("sha256", this.#key).update(subject).digest("base64url")}`;
  }
}
