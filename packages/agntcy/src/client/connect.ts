import {
  type Agent,
  type AgentEvent,
  abortable,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  FairTable,
  Meter,
  ProtoError,
  silentLogger,
} from "@proto/core";
import { validate } from "@proto/wire";
import { type AgntcyConfig, configSchema } from "../config.js";
import { agentsSchema, descriptorSchema, uuid } from "../wire.js";
import { Api } from "./api.js";
import { despiteCancel, type Remote, resumeTurn, runTurn } from "./run.js";

const discoveryMs = 10_000;
/** How long a descriptor is believed. */
const lifetimeMs = 300_000;
const maxKnown = 1000;

/** Presents an agent on an Agent Connect server as an `Agent`. Nothing is sent until it is used. */
export function connectAgntcy(
  given: AgntcyConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const config = validate(configSchema, given, "AGNTCY config", "invalid_config");
  const api = new Api(config, options);
  const meter = new Meter();
  let state: ConnectionState = "idle";
  /** By caller, where the server is told who calls, since it may show each one other agents. */
  const known = new FairTable<{ remote: Promise<Remote>; expiresAt: number }>({
    what: "descriptors",
    capacity: maxKnown,
  });

  const become = (next: ConnectionState) => {
    if (state !== "closed") state = next;
    // An agent that comes back may have another id, or other schemas.
    if (next === "failed") known.clear();
  };

  async function discover(api: Api): Promise<Remote> {
    const signal = AbortSignal.timeout(discoveryMs);
    try {
      const agentId =
        uuid.safeParse(config.agent).data ?? (await findId(api, config.agent, signal));
      const path = `/agents/${encodeURIComponent(agentId)}/descriptor`;
      const descriptor = await api.get(path, descriptorSchema, signal);
      become("connected");
      return { api, config, agentId, descriptor, logger: options.logger ?? silentLogger };
    } catch (cause) {
      become("failed");
      const { code, message } = ProtoError.from(cause);
      // No run has been sent, whatever became of the search.
      throw new ProtoError(
        code,
        signal.aborted ? `"${api.name}" did not describe itself in 10 s.` : message,
        { cause },
      );
    }
  }

  async function connect(context: Partial<Context> = {}, signal = context.signal): Promise<Remote> {
    if (state === "closed")
      throw new ProtoError("shutdown", `The connection to "${api.name}" is closed.`);
    const key = (context.headers && context.caller?.id) ?? "";
    const own = api.for(context);
    let found = known.get(key, key);
    if (!found || found.expiresAt < performance.now()) {
      if (state !== "connected") become("connecting");
      found = { remote: discover(own), expiresAt: performance.now() + lifetimeMs };
      known.add(key, key, found);
    }
    return { ...(await abortable(found.remote, signal)), api: own };
  }

  async function* turn(
    { signal }: Context,
    work: () => Promise<AsyncIterable<AgentEvent>>,
  ): AsyncGenerator<AgentEvent> {
    try {
      yield* await work();
    } catch (thrown) {
      const { code } = ProtoError.from(signal.aborted ? signal.reason : thrown);
      if (code === "unavailable" || code === "not_found") become("failed");
      if (code !== "cancelled") throw thrown;
      yield { type: "end", outcome: "cancelled" };
    }
  }

  return {
    port: {
      async describe(context) {
        const { metadata, specs } = (await connect(context)).descriptor;
        const { input, output, config } = specs;
        const description = metadata.description ?? undefined;
        return {
          ...metadata.ref,
          description,
          native: { agntcy: { input, output, config: config ?? {} } },
        };
      },
      run: (message, context) =>
        meter.stream(turn(context, async () => runTurn(await connect(context), message, context))),
      // A run that is resumed exists already, and must hear of a cancel.
      resume: (handle, answer, context) =>
        meter.stream(
          turn(context, async () =>
            resumeTurn(
              await despiteCancel(context.signal, (limit) => connect(context, limit)),
              handle,
              answer,
              context,
            ),
          ),
        ),
    },
    get state() {
      return state;
    },
    stats: () => meter.stats(),
    async close() {
      state = "closed";
      await api.close();
    },
  };
}

async function findId(api: Api, name: string | undefined, signal: AbortSignal): Promise<string> {
  const agents = await api.post("/agents/search", { name, limit: 1000 }, agentsSchema, signal);
  const names = agents.map(({ metadata }) => metadata.ref.name);
  const found =
    agents[name === undefined && agents.length === 1 ? 0 : names.indexOf(name ?? api.name)];
  if (found) return found.agent_id;
  if (name !== undefined || agents.length === 0) {
    throw new ProtoError(
      "not_found",
      `The server of "${api.name}" has no agent${name ? ` named "${name}"` : ""}.`,
    );
  }
  throw new ProtoError(
    "invalid_config",
    `Set "agent" for "${api.name}" to one of: ${names.join(", ")}.`,
  );
}
