import type { Caller, Json, JsonObject } from "@proto/core";
import type { Call, Method, ServerState } from "./call.js";
import { PeerRouter } from "./peer-router.js";
import { toolsetMethods } from "./toolset-methods.js";

/** What a server does beside serving agents. */
export interface Features {
  toolsets?: boolean;
  /** Passes frames between the connections of one caller. */
  peers?: boolean;
  /** JSON-RPC methods of your own, by their full names. They go before those that are built in. */
  methods?: Record<
    string,
    (
      params: JsonObject,
      call: { caller: Caller; readonly signal: AbortSignal },
    ) => Json | Promise<Json>
  >;
}

/** The features, as a session uses them. */
export interface Extras {
  /** Methods beside those for agents, or in their place. */
  methods: Record<string, Method>;
  router?: PeerRouter;
}

export function extrasOf(features: Features, server: ServerState): Extras {
  const methods: Record<string, Method> = features.toolsets ? { ...toolsetMethods } : {};
  for (const [name, method] of Object.entries(features.methods ?? {}))
    methods[name] = (params, call) => method(params, new CustomCall(call));
  if (!features.peers) return { methods };
  const router = new PeerRouter(server);
  methods["proto.peers"] = (_params, call) => router.peers(call);
  return { methods, router };
}

/** What one of `Features.methods` is told of its call. The signal is made only if it is read. */
class CustomCall {
  readonly caller: Caller;
  readonly #incoming: { signal: AbortSignal };

  constructor({ caller, incoming }: Call) {
    this.caller = caller;
    this.#incoming = incoming;
  }

  get signal(): AbortSignal {
    return this.#incoming.signal;
  }
}
