import {
  type AgentBackend,
  type Backends,
  type Caller,
  type Context,
  ProtoError,
  type Release,
  type Toolset,
  type ToolsetBackend,
  type ToolsetChange,
  type ToolsetDescription,
} from "@proto/core";
import { budget, Shares } from "@proto/core/internal";
import { implementation, lists } from "../../wire.js";
import { Federation } from "./federation.js";
import { keepWatching } from "./keep-watching.js";
import { attempt } from "./listing.js";

export type Served = AgentBackend | ToolsetBackend;

/** What watching a resource costs beside its URI, which is kept several times. */
const subscriptionBytes = 4096;

/** What an endpoint serves. `only` is the name of its one backend; without that, it serves all. */
export class Catalog {
  readonly federation: Federation;
  readonly #backends: Backends;
  readonly #subscriptions = new Shares(Math.floor(budget().heapBytes / 16));

  constructor(backends: Backends) {
    this.#backends = backends;
    this.federation = new Federation(backends);
  }

  all(caller: Caller): Served[] {
    return this.#backends.list(caller).filter((backend) => backend.kind !== "model");
  }

  backend(name: string, caller: Caller): Served {
    const backend = this.#backends.get(name, caller);
    if (backend.kind !== "model") return backend;
    throw new ProtoError("not_found", `"${name}" is a model, which is not served over MCP.`);
  }

  /** The resources, prompts and completions that an endpoint serves. An agent has none. */
  toolsetOf(only: string | undefined, caller: Caller): Partial<Toolset> {
    if (only === undefined) return this.federation;
    const backend = this.backend(only, caller);
    return backend.kind === "toolset" ? backend.port : {};
  }

  /** A backend that is down still shakes hands, so that a host's session outlasts the outage. */
  async describe(only: string | undefined, context: Context): Promise<ToolsetDescription> {
    if (only === undefined) return implementation;
    const port = this.toolsetOf(only, context.caller);
    const described = await attempt(only, "did not describe itself", context, (limited) =>
      port.describe?.(limited),
    );
    return described ?? { name: only };
  }

  /** Takes room for subscriptions to `uris`. Throws `rate_limited` if the caller has had its share. */
  reserve(uris: string[], { id }: Caller): Release {
    const bytes = uris.reduce((sum, uri) => sum + subscriptionBytes + 4 * uri.length, 0);
    const release = bytes === 0 ? () => {} : this.#subscriptions.tryTake({ caller: id }, bytes);
    if (release) return release;
    throw new ProtoError("rate_limited", "There is no room for more subscriptions of this caller.");
  }

  /** A toolset that cannot be watched is taken never to change. One that is replaced is followed. */
  async watch(
    only: string | undefined,
    uri: string | undefined,
    listener: (change: ToolsetChange) => void,
    context: Context,
  ): Promise<void> {
    const start = async (signal: AbortSignal) =>
      this.toolsetOf(only, context.caller).watch?.({ uri }, listener, { ...context, signal });
    if (!this.#backends.watch) return start(context.signal);
    const changed = () => {
      if (uri !== undefined) listener({ type: "resource", uri });
      else for (const list of lists) listener({ type: "list", list });
    };
    // A list changes also for a caller who has lost it. Of a resource, such a caller hears no more.
    const restarted = (isWatching: boolean) => (isWatching || uri === undefined) && changed();
    await keepWatching(this.#backends, start, restarted, context.signal);
  }
}
