import { type Backends, type Caller, FairTable, ProtoError, weigh } from "@proto/core";
import { noteLoss, rightsLost } from "../rights.js";
import type { HttpSession } from "./session.js";

/** A session whose client declares more than this counts as several. */
const usualBytes = 4096;

interface Held {
  opened: HttpSession;
  hasLost(): boolean;
}

/** An endpoint's sessions. One ends when it is left idle, or when its caller loses a right. */
export class SessionTable {
  readonly #backends: Backends;
  readonly #held: FairTable<Held>;
  readonly #unwatch?: () => void;

  constructor(backends: Backends, idleMs = 24 * 60 * 60 * 1000) {
    this.#backends = backends;
    this.#held = new FairTable({
      what: "sessions",
      capacity: 10_000,
      sizeOf: ({ opened }) => Math.ceil(weigh(opened.session.client.capabilities) / usualBytes),
      idleMs,
      isBusy: ({ opened }) => opened.isBusy,
      drop: ({ opened }, reason) => opened.close(reason),
    });
    this.#unwatch = backends.watch?.(() => {
      for (const [id, { hasLost }] of this.#held.entries())
        if (hasLost()) this.end(id, rightsLost());
    });
  }

  add(opened: HttpSession, caller: Caller): void {
    const hasLost = noteLoss(this.#backends, caller);
    this.#held.add(opened.session.id, caller.id, { opened, hasLost });
  }

  /** Another caller's session is not found, so that its id tells nothing. */
  get(id: string, caller: Caller, backend: string | undefined): HttpSession {
    const held = this.#held.get(id, caller.id);
    if (!held || held.opened.backend !== backend) {
      throw new ProtoError("not_found", 'The session is not known. Open one with "initialize".');
    }
    // It is judged by the rights that it was last used with.
    held.hasLost = noteLoss(this.#backends, caller);
    held.opened.session.continueAs(caller);
    return held.opened;
  }

  end(id: string, reason: ProtoError): void {
    this.#held.peek(id)?.opened.close(reason);
    this.#held.delete(id);
  }

  close(reason: ProtoError): void {
    this.#unwatch?.();
    for (const { opened } of this.#held.clear()) opened.close(reason);
  }
}
