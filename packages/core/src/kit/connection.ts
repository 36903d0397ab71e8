import { onAbort } from "../abort.js";
import type { Connection, ConnectionState } from "../adapter.js";
import { bracket } from "../bracket.js";
import type { Context } from "../context.js";
import { hasCode, ProtoError } from "../errors.js";
import { host } from "../host/index.js";
import { InFlight } from "../in-flight.js";
import { Meter } from "../meter.js";
import { override } from "../middleware.js";
import type { Agent, AgentEvent, Ending } from "../ports/agent.js";
import type { Model } from "../ports/model.js";
import type { Toolset } from "../ports/toolset.js";

/** This ending is our own, and so says nothing of the backend's state. */
const cancelled: Ending = Object.freeze({ type: "end", outcome: "cancelled" });

export interface ConnectionParts<Port>
  extends Pick<
    Connection<Port>,
    | "port"
    | "check"
    | "login"
    | "secretPaths"
    | "stateful"
    | "otherNames"
    | "isDescribedOffline"
    | "reach"
  > {
  /** The backend's name, for messages. */
  name: string;
  /** Releases what it holds, and fails the calls that are still open with `reason`. Called once. */
  close?(reason: ProtoError): unknown;
  /** For a backend with a state of its own, as a pool has. Default: it follows from the calls. */
  state?(): Exclude<ConnectionState, "closed">;
  /** The backend was out of reach. Forget what is known of it, as it may come back changed. */
  failed?(): void;
}

export interface ManagedConnection<Port> extends Connection<Port> {
  /** Aborts at `close`, with the code `shutdown`. */
  readonly closed: AbortSignal;
  /** Reaches the backend for something that is no call, such as a description. The state follows it. */
  track<T>(work: () => Promise<T>): Promise<T>;
}

/**
 * Makes a connection of a port. Its calls (`run`, `resume`, `callTool`, `generate` and `embed`) are
 * counted, set its state, and are refused once it is closed. An agent's turn also has its signal
 * aborted by `close`, and ends as `cancelled` whatever it throws after a cancel.
 */
export function createConnection<Port extends Agent | Toolset | Model>(
  parts: ConnectionParts<Port>,
): ManagedConnection<Port> {
  const calls = new Calls(parts.failed);
  const { check, login, secretPaths, stateful, otherNames, isDescribedOffline, reach } = parts;
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    const reason = new ProtoError("shutdown", `The connection to "${parts.name}" is closed.`);
    calls.close(reason);
    await parts.close?.(reason);
  }

  return {
    port: override(parts.port, callsOf(parts.port, calls) as Partial<Port>),
    get state() {
      return calls.closed.aborted ? "closed" : (parts.state?.() ?? calls.state);
    },
    stats: () => calls.meter.stats(),
    closed: calls.closed,
    track: (work) => calls.track(work),
    check,
    login,
    secretPaths,
    stateful,
    otherNames,
    isDescribedOffline,
    reach,
    close: () => (closing ??= close()),
  };
}

function callsOf(port: Agent | Toolset | Model, calls: Calls): Partial<Agent & Toolset & Model> {
  const { meter } = calls;
  if ("callTool" in port) {
    return {
      callTool: (call, context) =>
        meter.call(() => calls.track(() => port.callTool(call, context))),
    };
  }
  if ("generate" in port) {
    const embed = port.embed?.bind(port);
    const count = port.countTokens?.bind(port);
    return {
      generate: (request, context) => calls.stream(port.generate(request, context)),
      embed:
        embed &&
        ((request, context) => meter.call(() => calls.track(() => embed(request, context)))),
      countTokens:
        count &&
        ((request, context) => meter.call(() => calls.attempt(() => count(request, context)))),
    };
  }

  const resume = port.resume?.bind(port);
  return {
    run: (message, context) => calls.turn(context, (own) => port.run(message, own)),
    resume:
      resume &&
      ((handle, answer, context) => calls.turn(context, (own) => resume(handle, answer, own))),
  };
}

/** The calls of one connection, and the state that follows from them. */
class Calls {
  readonly meter = new Meter();
  state: Exclude<ConnectionState, "closed"> = "idle";
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  readonly #turns = new InFlight<AbortController>();
  readonly #onFailed?: () => void;

  constructor(onFailed: (() => void) | undefined) {
    this.#onFailed = onFailed;
  }

  async track<T>(work: () => Promise<T>): Promise<T> {
    this.#begin();
    const leave = host.stay();
    try {
      const result = await work();
      this.#answered();
      return result;
    } catch (error) {
      this.#threw(error);
      throw error;
    } finally {
      leave();
    }
  }

  /** For what many servers cannot do, such as counting tokens. Only success says how they are. */
  async attempt<T>(work: () => Promise<T>): Promise<T> {
    this.closed.throwIfAborted();
    const result = await work();
    this.#answered();
    return result;
  }

  stream<T>(events: AsyncIterable<T>): AsyncIterable<T> {
    const enter = () => {
      this.#begin();
      const leave = this.meter.begin();
      const stopStaying = host.stay();
      return (hasFailed: boolean, error?: unknown) => {
        stopStaying();
        leave(hasFailed);
        if (hasFailed) this.#threw(error);
      };
    };
    return bracket(events, enter, this.#answered);
  }

  turn(
    context: Context,
    run: (context: Context) => AsyncIterable<AgentEvent>,
  ): AsyncIterable<AgentEvent> {
    return this.stream(this.#converse(context, run));
  }

  close(reason: ProtoError): void {
    this.#closing.abort(reason);
    for (const turn of this.#turns.values()) turn.abort(reason);
  }

  async *#converse(
    context: Context,
    run: (context: Context) => AsyncIterable<AgentEvent>,
  ): AsyncGenerator<AgentEvent> {
    const stop = new AbortController();
    const { signal } = stop;
    const release = onAbort(context.signal, () => stop.abort(context.signal.reason));
    const leave = this.#turns.add(stop);
    try {
      yield* run({ ...context, signal });
    } catch (thrown) {
      const error = signal.aborted ? ProtoError.from(signal.reason, "cancelled") : thrown;
      if (!hasCode(error, "cancelled")) throw error;
      this.#threw(error);
      yield cancelled;
    } finally {
      release();
      leave();
    }
  }

  #begin(): void {
    this.closed.throwIfAborted();
    if (this.state !== "connected") this.state = "connecting";
  }

  readonly #answered = (event?: unknown): void => {
    if (event !== cancelled) this.state = "connected";
  };

  #threw(error: unknown): void {
    if (hasCode(error, "cancelled", "shutdown")) {
      if (this.state === "connecting") this.state = "idle";
    } else if (hasCode(error, "unavailable") || this.state === "connecting") {
      // A refusal of the call itself shows that the backend is there.
      const isRefusal = hasCode(error, "invalid_request", "too_large", "rate_limited", "conflict");
      this.state = isRefusal ? "connected" : "failed";
      if (!isRefusal) this.#onFailed?.();
    }
  }
}
