import { type JsonObject, ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";
import { hasCode, withoutEffect } from "../errors.js";
import { type Agreement, initialize, negotiate } from "./connection/handshake.js";
import type { Route } from "./transport/dial.js";
import { wasTurnedAway } from "./transport/http.js";
import type { Inbound, OpenTransport, Transport } from "./transport/transport.js";

/** Long enough for `npx` to download a server. */
const handshakeMs = 60_000;

/** A transport, from its opening through the handshake. It is replaced if the server needs that. */
export class Opening {
  transport!: Transport;
  readonly agreement: Promise<Agreement>;
  readonly #inbound: Inbound;
  readonly #stop = new AbortController();
  #isAgreed = false;
  #endedEarly?: ProtoError;

  /** `inbound` hears of a closing only once there is an agreement. */
  constructor(route: Route, name: string, capabilities: JsonObject, inbound: Inbound) {
    this.#inbound = inbound;
    this.#open(route.open);
    this.agreement = this.#shakeHands(route, name, capabilities);
  }

  close(): Promise<void> {
    this.#stop.abort(new ProtoError("shutdown", "The connection was closed."));
    return this.transport.close();
  }

  #open(open: OpenTransport): void {
    this.#endedEarly = undefined;
    const transport = open({
      ...this.#inbound,
      closed: (reason) => {
        if (this.transport !== transport) return;
        if (this.#isAgreed) this.#inbound.closed(reason);
        else this.#endedEarly = reason;
      },
    });
    this.transport = transport;
  }

  async #shakeHands(route: Route, name: string, capabilities: JsonObject): Promise<Agreement> {
    const greeting = { name, capabilities, signal: this.#stop.signal };
    const timer = setTimeout(() => {
      const message = `"${name}" did not shake hands within ${handshakeMs / 1000} s.`;
      this.#stop.abort(new ProtoError("unavailable", message));
    }, handshakeMs).unref();
    try {
      const agreement = await negotiate(this.transport, greeting).catch(async (error) => {
        // Some legacy servers exit when their first message is not `initialize`.
        const next = wasTurnedAway(error) ? route.fallback : this.#endedEarly && route.open;
        if (!next) throw error;
        await this.transport.close();
        greeting.signal.throwIfAborted();
        this.#open(next);
        return initialize(this.transport, greeting).catch((second) => {
          throw next === route.fallback && hasCode(second, "backend_failed") ? error : second;
        });
      });
      if (this.#endedEarly) throw this.#endedEarly;
      this.#isAgreed = true;
      return agreement;
    } catch (error) {
      if (!(error instanceof RpcError)) throw withoutEffect(error);
      throw new ProtoError("backend_failed", `"${name}" refused the handshake: ${error.message}`);
    } finally {
      clearTimeout(timer);
    }
  }
}
