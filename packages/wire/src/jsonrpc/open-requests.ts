import { InFlightMap, type ProtoError } from "@proto/core";
import type { RpcId } from "./message.js";

/** What a transport knows of a message beside its text. A plain stream knows nothing. */
export interface RpcHeader {
  /** Who sent it, where several share the connection. Each has its own ids. */
  source?: string;
  /** It answers another message. */
  isReply?: boolean;
}

/** A request that is being answered. */
export class OpenRequest<Header extends RpcHeader = RpcHeader> {
  readonly id: RpcId;
  readonly header: Header;
  // Most requests never look at their signal, and making one is much of a short call's cost.
  #controller?: AbortController;

  constructor(id: RpcId, header: Header) {
    this.id = id;
    this.header = header;
  }

  /** Aborts when the request is cancelled, or the connection closes. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get isAborted(): boolean {
    return this.#controller?.signal.aborted ?? false;
  }

  abort(reason: ProtoError): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }
}

/** The requests that one connection is answering. Several may have the same id. */
export class OpenRequests {
  readonly #byId = new InFlightMap<RpcId, OpenRequest>();
  /** Those whose id was in use when they came, which is rare. */
  readonly #repeats = new Set<OpenRequest>();

  get size(): number {
    return this.#byId.size + this.#repeats.size;
  }

  /** For a connection that lets no id repeat. */
  has(id: RpcId): boolean {
    return this.#byId.has(id);
  }

  add(request: OpenRequest): void {
    if (this.#byId.has(request.id)) this.#repeats.add(request);
    else this.#byId.set(request.id, request);
  }

  delete(request: OpenRequest): void {
    if (this.#byId.get(request.id) === request) this.#byId.take(request.id);
    else this.#repeats.delete(request);
  }

  find(id: RpcId, source: string | undefined): OpenRequest[] {
    const first = this.#byId.get(id);
    const candidates = first ? [first, ...this.#repeats] : [...this.#repeats];
    return candidates.filter((open) => open.id === id && open.header.source === source);
  }

  values(): OpenRequest[] {
    return [...this.#byId.values(), ...this.#repeats];
  }
}
