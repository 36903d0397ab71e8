import { resolve } from "node:path";
import {
  type Agent,
  type AgentEvent,
  type Answer,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  ProtoError,
} from "@proto/core";
import { defaultPolicy } from "@proto/delivery/internal";
import { durationMs, reconnectPolicy } from "@proto/wire";
import { addressOf, type I2iConfig, type I2iFields } from "../config.js";
import { reserveNames } from "../reserved-names.js";
import { toRequest } from "../to-wire.js";
import { DirectoryTransport } from "../transports/directory/transport.js";
import { HttpTransport, WebSocketTransport } from "../transports/remote.js";
import type { Transport } from "../transports/transport.js";
import { type Address, quote } from "../wire/address.js";
import { type Bottle, createBottle, headerOf } from "../wire/bottle.js";
import { names } from "../wire/extensions.js";
import { type Backend, Exchange, type State, stateOf, stateSchema } from "./exchange.js";
import { Mailbox } from "./mailbox.js";
import { roundTrip } from "./round-trip.js";

/** An agent in a directory or at a URL, or with `transport` on one of your own, which is left open. */
export function connectI2i(
  config: I2iConfig | (Omit<I2iFields, "directory" | "url" | "headers"> & { transport: Transport }),
  options: ConnectOptions = {},
): Connection<Agent> {
  const { name = config.to ?? "agent" } = options;
  const from = required(config.from ?? "proto");
  const to = required(config.to ?? `agent:${name}`);
  const { transport, release } = open(config, { ...options, name }, [from, to]);
  const shared = new Mailbox(transport);
  const stuckMs = config.redeliverAfter ? durationMs(config.redeliverAfter) : defaultPolicy.stuckMs;
  const { retries = defaultPolicy.retries } = config;

  /** A WebSocket has its headers once, so a call that brings its caller's gets a socket to itself. */
  function socketFor(headers: Context["headers"]): Transport | undefined {
    if (!headers || "transport" in config || !(transport instanceof WebSocketTransport))
      return undefined;
    return transport.withHeaders(headers);
  }

  const backend: Backend = {
    name,
    redelivery: { stuckMs, abandonMs: stuckMs * 2.5, retries },
    reconnect: reconnectPolicy(config),
    holdsBottles: transport instanceof DirectoryTransport,
    roundTrip(bottle, call) {
      const own = socketFor(call.headers);
      return roundTrip(own ?? transport, bottle, name, call).finally(() => own?.close());
    },
  };

  async function* turn(
    state: State,
    context: Context,
    resumed?: { answer?: Answer },
  ): AsyncGenerator<AgentEvent> {
    const own = socketFor(context.headers);
    const mailbox = own ? new Mailbox(own) : shared;
    const exchange = new Exchange(backend, mailbox.transport, state, context);
    try {
      await mailbox.add(exchange);
      yield* exchange.run(resumed);
    } finally {
      mailbox.delete(exchange);
      await own?.close();
    }
  }

  /** No agent is bound to answer a `PING`, so this fails only if it is refused or does not arrive. */
  function ping(headers: Context["headers"]): Promise<Bottle | undefined> {
    const bottle = createBottle({ from, to, type: "PING", body: "ping" });
    return connection.track(() => backend.roundTrip(bottle, { headers, isOptional: true }));
  }

  const isAtUrl = "url" in config && Boolean(config.url);
  const port: Agent = {
    async describe(context) {
      // In a directory an agent may be away for hours, and be none the worse for it.
      const pong = isAtUrl ? await ping(context?.headers) : undefined;
      const description = pong && headerOf(pong, names.description);
      return { name, description: description ?? `The I2I agent ${to}.` };
    },
    run: (message, context) => turn(stateOf(toRequest(message, from, to, context)), context),
    resume: (handle, answer, context) => turn(stateSchema.parse(handle), context, { answer }),
  };
  const connection = createConnection({
    name,
    port,
    isDescribedOffline: !isAtUrl,
    close: () => shared.close().then(release),
  });
  return connection;
}

function open(
  config: Parameters<typeof connectI2i>[0],
  options: ConnectOptions,
  parties: Address[],
): { transport: Transport; release(): Promise<void> } {
  if ("transport" in config) return { transport: config.transport, release: async () => {} };
  const { url, headers, directory } = config;
  if (url !== undefined) {
    const Remote = /^ws/i.test(url) ? WebSocketTransport : HttpTransport;
    const transport = new Remote({ url, headers }, options);
    return { transport, release: () => transport.close() };
  }
  if (directory === undefined)
    throw new ProtoError("invalid_config", 'Expected "directory" or "url".');
  const path = resolve(options.directory ?? ".", directory);
  const transport = new DirectoryTransport(path, options);
  const [from = "", to = ""] = parties.map((address) => address.replace(/^agent:/, ""));
  // Under its own name it is the agent in the directory, and to serve it there would be a loop.
  const unreserve = reserveNames(options.registry, path, to === options.name ? [from, to] : [from]);
  return { transport, release: () => transport.close().finally(unreserve) };
}

function required(text: string): Address {
  const address = addressOf(text);
  if (!address) throw new ProtoError("invalid_config", `${quote(text)} is no I2I address.`);
  return address;
}
