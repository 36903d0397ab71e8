import {
  type Duplex,
  type DuplexListener,
  type Json,
  type JsonObject,
  onAbort,
  ProtoError,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { RpcError, type RpcId, RpcPeer, validate } from "@proto/wire";
import { type McpMessage, mcpError } from "./wire.js";

// MCP inside `mcp/message`, as a duplex at each end, so that the MCP adapter does the rest.

const mcpCancellation = { method: "notifications/cancelled", replies: false };
export const serverUnavailable = -33001;

/** Two ends in memory. Closing one closes both. */
function duplexPair(): [Duplex, Duplex] {
  const listeners: (DuplexListener | undefined)[] = [];
  let isClosed = false;
  const end = (own: number): Duplex => ({
    listen(listener) {
      listeners[own] = listener;
    },
    send: (frame) => queueMicrotask(() => listeners[1 - own]?.frame(frame)),
    async drained() {},
    async close() {
      if (isClosed) return;
      isClosed = true;
      const reason = new ProtoError("unavailable", "The ACP session has closed.");
      for (const listener of listeners) listener?.closed(reason);
    },
  });
  return [end(0), end(1)];
}

/** The client's side: an MCP server, answering an agent's `mcp/message` requests. */
export class ProvidedServer {
  readonly #rpc: RpcPeer;
  /** The open calls, by the agent's ids for them. */
  readonly #calls = new Map<string, { id?: RpcId; token?: Json; notify: Notify }>();

  constructor(serve: (duplex: Duplex) => void) {
    const [ours, theirs] = duplexPair();
    serve(theirs);
    this.#rpc = new RpcPeer(ours, {
      notification: (method, params = {}) => this.#notified(method, params),
      cancellation: mcpCancellation,
    });
  }

  /** An error of MCP's is a result here: ACP's errors are for faults of the envelope. */
  async call(message: McpMessage, notify: Notify, signal: AbortSignal): Promise<JsonObject> {
    const { requestId, method, params } = message;
    if (this.#calls.has(requestId))
      throw new ProtoError("invalid_request", `A call with the id "${requestId}" is still open.`);
    const call = { id: 0, token: objectOf(params?._meta).progressToken, notify };
    // Tokens are the agent's own, and two of its calls may have the same.
    const own = call.token === undefined ? params : withToken(params, requestId);
    this.#calls.set(requestId, call);
    try {
      const onId = (id: number) => (call.id = id);
      return { result: await this.#rpc.request(method, own, { signal, onId }) };
    } catch (error) {
      if (error instanceof RpcError) return { error: error.toJSON() };
      throw error;
    } finally {
      this.#calls.delete(requestId);
    }
  }

  close(): Promise<void> {
    return this.#rpc.close();
  }

  /** A notification goes with the call that it names, or else with the only one that is open. */
  #notified(method: string, params: JsonObject): void {
    const byToken = this.#calls.get(`${params.progressToken}`);
    if (method === "notifications/progress") {
      byToken?.notify(method, { ...params, progressToken: byToken.token });
      return;
    }
    const meta = objectOf(params._meta);
    const named = meta[subscriptionKey];
    const calls = [...this.#calls].filter(([, { id }]) => named === undefined || id === named);
    const [[requestId, call] = [], another] = calls;
    if (another) return;
    const _meta = { ...meta, [subscriptionKey]: requestId };
    call?.notify(method, named === undefined ? params : { ...params, _meta });
  }
}

type Notify = (method: string, params: JsonObject) => void;

const subscriptionKey = "io.modelcontextprotocol/subscriptionId";

function withToken(params: JsonObject | undefined, progressToken: string): JsonObject {
  return { ...params, _meta: { ...objectOf(params?._meta), progressToken } };
}

export interface Provider {
  request(message: JsonObject, signal: AbortSignal): Promise<Json>;
  /** Hears the provider's `mcp/message` notifications. Returns a function that stops that. */
  listen(listener: (message: JsonObject) => void): () => void;
  closed: AbortSignal;
}

/** The agent's side: a duplex to an MCP server that the client provides. */
export function dialProvided(serverId: string, provider: Provider): Duplex {
  const [ours, theirs] = duplexPair();
  /** The MCP client's id for each open call, by ours. */
  const calls = new Map<string, RpcId>();
  const rpc = new RpcPeer(ours, {
    async request({ id, method, params }, signal) {
      const requestId = crypto.randomUUID();
      calls.set(requestId, id);
      const { result = null, error } = await provider
        .request({ serverId, requestId, method, params }, signal)
        .then(objectOf)
        .finally(() => calls.delete(requestId));
      if (error == null) return result;
      throw new RpcError(validate(mcpError, error, "MCP error", "backend_failed"));
    },
    closed() {
      unlisten();
      release();
    },
    cancellation: mcpCancellation,
  });

  const unlisten = provider.listen(({ requestId, method, params }) => {
    const id = calls.get(`${requestId}`);
    if (id === undefined || typeof method !== "string") return;
    const { _meta, ...rest } = objectOf(params);
    const isSubscription = subscriptionKey in objectOf(_meta);
    const meta = isSubscription ? { ...objectOf(_meta), [subscriptionKey]: id } : _meta;
    rpc.notify(method, { ...rest, _meta: meta });
  });
  const release = onAbort(provider.closed, () => queueMicrotask(ours.close));
  return theirs;
}
