import {
  type Agent,
  type AgentDescription,
  type AgentEvent,
  abortable,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  defaultLimits,
  type JsonObject,
  type Limits,
  Meter,
  onAbort,
  ProtoError,
  silentLogger,
} from "@proto/core";
import { stableId, validate } from "@proto/wire";
import { fromCard } from "../card/description.js";
import { openPublicKeys } from "../card/signing.js";
import { type A2aConfig, configSchema } from "../config.js";
import type { Card } from "../wire.js";
import { chooseRemote, type GrpcDialer } from "./choose.js";
import { type FetchedCard, fetchCard, readCard } from "./fetch-card.js";
import { warnUncancelled } from "./find-task.js";
import { openHttp } from "./http.js";
import type { Remote } from "./remote.js";
import { withTimeLimit } from "./time-limit.js";
import { Turn } from "./turn.js";
import { isTaskLost } from "./watch.js";

const cardTimeoutMs = 10_000;

/** Beside the port, the operations themselves. They take and give the JSON of 1.0 in any case. */
export interface A2aConnection extends Connection<Agent> {
  request(
    method:
      | "SendMessage"
      | "GetTask"
      | "ListTasks"
      | "CancelTask"
      | "CreateTaskPushNotificationConfig"
      | "GetTaskPushNotificationConfig"
      | "ListTaskPushNotificationConfigs"
      | "DeleteTaskPushNotificationConfig"
      | "GetExtendedAgentCard",
    params?: JsonObject,
    options?: { signal?: AbortSignal },
  ): Promise<JsonObject>;
  stream(
    method: "SendStreamingMessage" | "SubscribeToTask",
    params: JsonObject,
    options?: { signal?: AbortSignal },
  ): AsyncIterable<JsonObject>;
}

type Discovered = FetchedCard & { remote: Remote };

export function openConnection(
  given: A2aConfig,
  options: ConnectOptions = {},
  createDialer?: (name: string, limits: Limits) => GrpcDialer,
): A2aConnection {
  const config = validate(configSchema, given, "A2A config", "invalid_config");
  const { url, cardKeys, extensions = [] } = config;
  const { name = new URL(url).host, limits = defaultLimits, logger = silentLogger } = options;
  const http = openHttp(config, name, limits);
  const grpc = createDialer?.(name, limits);
  const { origin, pathname } = new URL(url);
  const id = stableId(origin, pathname.replace(/\/$/, ""), config.card);
  const meter = new Meter();
  let state: ConnectionState = "idle";
  let known: Discovered | undefined;
  let discovering: Promise<Discovered> | undefined;

  const become = (next: ConnectionState) => {
    if (state !== "closed") state = next;
    // An agent that comes back may have moved, or changed.
    if (next === "failed") known = undefined;
  };

  // Read each time, so that a key can be replaced without a restart.
  const readKeys = async () =>
    cardKeys === undefined ? undefined : openPublicKeys(cardKeys, options.directory);

  const discover = async (earlier: Discovered | undefined): Promise<Discovered> => {
    const keys = await readKeys();
    const limit = { what: `Fetching the card of "${name}"`, timeoutMs: cardTimeoutMs };
    const fetched = await withTimeLimit(limit, (signal) =>
      fetchCard(config, http, { keys, signal, earlier: keys ? undefined : earlier }),
    );
    const isSame = fetched.card === earlier?.card;
    const remote = isSame ? earlier.remote : await chooseRemote(fetched, config, http, grpc);
    return { ...fetched, remote };
  };

  const connect = async (signal: AbortSignal | undefined): Promise<Discovered> => {
    if (state === "closed")
      throw new ProtoError("shutdown", `The connection to "${name}" is closed.`);
    if (known && known.expiresAt > performance.now()) return known;
    if (!discovering) {
      if (state !== "connected") become("connecting");
      discovering = discover(known).finally(() => (discovering = undefined));
      discovering.then(
        (discovered) => {
          known = discovered;
          become("connected");
        },
        () => become("failed"),
      );
    }
    return abortable(discovering, signal);
  };

  async function describe(context?: Context): Promise<AgentDescription> {
    const { signal, peer, trace, headers: forwarded } = context ?? {};
    const { card, remote } = await connect(signal);
    if (peer?.protocol !== "a2a" || !peer.settings?.extendedCard)
      return fromCard(withSupplied(card, extensions));
    // It comes from an address that the first card vouched for, so it needs no signature of its own.
    const extended = await remote.request(
      "GetExtendedAgentCard",
      {},
      { signal, extensions, headers: trace, forwarded },
    );
    return fromCard(withSupplied(await readCard(extended), extensions));
  }

  /**
   * A turn that is resumed has a task at the agent already, which must hear of a cancel. So only a
   * shutdown stops the connecting, which has the card's time limit.
   */
  async function reconnect(signal: AbortSignal): Promise<Discovered> {
    const stop = new AbortController();
    const release = onAbort(signal, () => {
      if (ProtoError.from(signal.reason).code === "shutdown") stop.abort(signal.reason);
    });
    try {
      return await connect(stop.signal);
    } catch (error) {
      if (signal.aborted && !stop.signal.aborted) warnUncancelled(logger, name, error);
      throw error;
    } finally {
      release();
    }
  }

  async function* turn(
    context: Context,
    reach: (signal: AbortSignal) => Promise<Discovered>,
    work: (turn: Turn) => AsyncIterable<AgentEvent>,
  ) {
    try {
      const { remote, card } = await reach(context.signal);
      yield* work(new Turn({ id, remote, card, extensions, logger }, context));
    } catch (thrown) {
      const { code } = ProtoError.from(context.signal.aborted ? context.signal.reason : thrown);
      if (code === "unavailable") become("failed");
      if (code !== "cancelled") throw thrown;
      yield { type: "end", outcome: "cancelled" } satisfies AgentEvent;
    }
  }

  return {
    port: {
      describe,
      run: (message, context) => meter.stream(turn(context, connect, (it) => it.run(message))),
      resume: (handle, answer, context) =>
        meter.stream(turn(context, reconnect, (it) => it.resume(handle, answer))),
    },
    async request(method, params = {}, { signal } = {}) {
      const { remote } = await connect(signal);
      return remote.request(method, params, { signal, extensions }).catch(notFound);
    },
    async *stream(method, params, { signal } = {}) {
      const { remote } = await connect(signal);
      try {
        yield* remote.stream(method, params, { signal, extensions });
      } catch (error) {
        notFound(error);
      }
    },
    get state() {
      return state;
    },
    stats: () => meter.stats(),
    check: async () => void (await readKeys()),
    async close() {
      state = "closed";
      grpc?.close();
      await http.close();
    },
  };
}

/** An extension that this connection always asks for is not required of those who call it. */
function withSupplied(card: Card, supplied: string[]): Card {
  const extensions = card.capabilities.extensions?.map((one) =>
    supplied.includes(one.uri) ? { ...one, required: undefined } : one,
  );
  return { ...card, capabilities: { ...card.capabilities, extensions } };
}

/** To a run, a task that is not found has been lost. To whoever named it, it is just not there. */
function notFound(thrown: unknown): never {
  if (!isTaskLost(thrown)) throw thrown;
  const { message, native } = ProtoError.from(thrown);
  throw new ProtoError("not_found", message, { native });
}
