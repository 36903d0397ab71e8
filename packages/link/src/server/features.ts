import type { Caller, Json, JsonObject } from "@proto/core";
import type { Call, Method, Site } from "./call.js";
import { Switchboard } from "./peer-router.js";
import type { Extras } from "./session.js";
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

export function extrasOf(features: Features, site: Site): Extras {
  const methods: Record<string, Method> = features.toolsets ? { ...toolsetMethods } : {};
  for (const [name, method] of Object.entries(features.methods ?? {}))
    methods[name] = (params, call) => method(params, new OwnCall(call));
  if (!features.peers) return { methods };
  const switchboard = new Switchboard(site);
  methods["proto.peers"] = (_params, call) => switchboard.peers(call);
  return { methods, switchboard };
}

/** Its signal is made only if it is read. */
class OwnCall {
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
