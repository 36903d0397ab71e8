import {
  type Agent,
  type AgentDescription,
  abortable,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  defaultLimits,
  type JsonObject,
  type Limits,
  withTimeLimit,
} from "@proto/core";
import { reconnectPolicy, stableId, validate } from "@proto/wire";
import { fromCard } from "../card/description.js";
import { openPublicKeys } from "../card/signing.js";
import { type A2aConfig, configSchema } from "../config.js";
import { throwAsNotFound } from "../errors.js";
import type { Card } from "../wire.js";
import { chooseRemote, type DialGrpc } from "./choose.js";
import { type FetchedCard, fetchCard, readCard } from "./fetch-card.js";
import { openHttp } from "./http.js";
import type { Remote } from "./remote.js";
import { type Backend, resumeTurn, runTurn } from "./turn.js";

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
  createDialer?: (name: string, limits: Limits, closed: AbortSignal) => DialGrpc,
): A2aConnection {
  const config = validate(configSchema, given, "A2A config", "invalid_config");
  const { url, cardKeys, extensions = [] } = config;
  const { name = new URL(url).host, limits = defaultLimits } = options;
  const http = openHttp(config, name, limits);
  const { origin, pathname } = new URL(url);
  const id = stableId(origin, pathname.replace(/\/$/, ""), config.card);
  let known: Discovered | undefined;
  let discovering: Promise<Remote> | undefined;

  // Read each time, so that a key can be replaced without a restart.
  const readKeys = async () =>
    cardKeys === undefined ? undefined : openPublicKeys(cardKeys, options.directory);

  const discover = async (earlier: Discovered | undefined): Promise<Remote> => {
    const keys = await readKeys();
    const limit = { what: `Fetching the card of "${name}"`, timeoutMs: cardTimeoutMs };
    const fetched = await withTimeLimit(limit, (signal) =>
      fetchCard(config, http, { keys, signal, earlier: keys ? undefined : earlier }),
    );
    const isSame = fetched.card === earlier?.card;
    const remote = isSame ? earlier.remote : await chooseRemote(fetched, config, http, dialGrpc);
    known = { ...fetched, remote };
    return remote;
  };

  const connect = async (signal: AbortSignal | undefined): Promise<Remote> => {
    connection.closed.throwIfAborted();
    if (known && known.expiresAt > performance.now()) return known.remote;
    discovering ??= connection
      .track(() => discover(known))
      .finally(() => (discovering = undefined));
    return abortable(discovering, signal);
  };

  async function describe(context?: Context): Promise<AgentDescription> {
    const { signal, peer, trace, headers: forwarded } = context ?? {};
    if (known && context?.isCheck) known = { ...known, expiresAt: 0 };
    const remote = await connect(signal);
    if (peer?.protocol !== "a2a" || !peer.settings?.extendedCard)
      return fromCard(withSupplied(remote.card, extensions));
    // It comes from an address that the first card vouched for, so it needs no signature of its own.
    const extended = await remote.request(
      "GetExtendedAgentCard",
      {},
      { signal, extensions, headers: trace, forwarded },
    );
    return fromCard(withSupplied(await readCard(extended), extensions));
  }

  const backend: Backend = { name, id, extensions, reconnect: reconnectPolicy(config), connect };
  const connection = createConnection<Agent>({
    name,
    port: {
      describe,
      run: (message, context) => runTurn(backend, message, context),
      resume: (handle, answer, context) => resumeTurn(backend, handle, answer, context),
    },
    check: async () => void (await readKeys()),
    // An agent that comes back may have moved, or changed.
    failed: () => (known = undefined),
    close: http.close,
  });
  const dialGrpc = createDialer?.(name, limits, connection.closed);

  const operations: Pick<A2aConnection, "request" | "stream"> = {
    async request(method, params = {}, { signal } = {}) {
      const remote = await connect(signal);
      return remote.request(method, params, { signal, extensions }).catch(throwAsNotFound);
    },
    async *stream(method, params, { signal } = {}) {
      const remote = await connect(signal);
      try {
        yield* remote.stream(method, params, { signal, extensions });
      } catch (error) {
        throwAsNotFound(error);
      }
    },
  };
  return Object.assign(connection, operations);
}

/** An extension that this connection always asks for is not required of those who call it. */
function withSupplied(card: Card, supplied: string[]): Card {
  const extensions = card.capabilities.extensions?.map((one) =>
    supplied.includes(one.uri) ? { ...one, required: undefined } : one,
  );
  return { ...card, capabilities: { ...card.capabilities, extensions } };
}
