import { resolve } from "node:path";
import {
  type Agent,
  type AgentEvent,
  type Answer,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  Gate,
  type Message,
  Meter,
  ProtoError,
} from "@proto/core";
import { defaultPolicy } from "@proto/delivery";
import { durationMs } from "@proto/wire";
import * as z from "zod";
import { keptIn, toContent } from "../codec.js";
import { addressOf, type I2iConfig } from "../config.js";
import { markAway } from "../reserved-names.js";
import { DirectoryTransport } from "../transports/directory/transport.js";
import { HttpTransport, WebSocketTransport } from "../transports/remote.js";
import type { Transport } from "../transports/transport.js";
import { type Address, quote } from "../wire/address.js";
import { type Bottle, createBottle, type Header, headerOf } from "../wire/bottle.js";
import { names, ownMarks } from "../wire/extensions.js";
import { oneLine } from "../wire/write.js";
import { Exchange, type State, stateOf, stateSchema } from "./exchange.js";
import { withOwnSockets } from "./own-sockets.js";
import { ping } from "./round-trip.js";

/** How many turns that are over still have their late replies cleared away. */
const remembered = 256;

const conversationSchema = z.object({ replyTo: z.string(), to: z.string() });

/** An agent in a directory or at a URL, or with `transport` on one of your own, which is left open. */
export function connectI2i(
  config: I2iConfig | (Omit<I2iConfig, "directory" | "url" | "headers"> & { transport: Transport }),
  options: ConnectOptions = {},
): Connection<Agent> {
  const { name = config.to ?? "agent" } = options;
  const from = required(config.from ?? "proto");
  const to = required(config.to ?? `agent:${name}`);
  const { transport, release } = open(config, { ...options, name }, [from, to]);
  const stuckMs = config.redeliverAfter ? durationMs(config.redeliverAfter) : defaultPolicy.stuckMs;
  const policy = {
    stuckMs,
    abandonMs: stuckMs * 2.5,
    retries: config.retries ?? defaultPolicy.retries,
  };
  const holdsBottles = transport instanceof DirectoryTransport;
  const meter = new Meter();
  const running = new Set<Exchange>();
  const over: State[] = [];
  const closed = () => new ProtoError("shutdown", `The connection to "${name}" is closed.`);
  let state: ConnectionState = "idle";
  let joined: Promise<() => void> | undefined;

  // Other processes may use the same `from`, so only the replies to our own bottles are ours.
  const isFor = (one: State, recipient: string, { replyTo }: Pick<Bottle, "replyTo">) =>
    one.from === `agent:${recipient}` && replyTo !== undefined && one.chain.includes(replyTo);
  // A directory has no connection to pause, and is read no further while a bottle is being received.
  const gate = new Gate();
  const join = () =>
    transport.join({
      names: [],
      accepts: (recipient, bottle) =>
        [...[...running].map((one) => one.state), ...over].some((one) =>
          isFor(one, recipient, bottle),
        ),
      receive(bottle, { recipient, pause = gate.pause }) {
        if (state !== "closed") state = "connected";
        for (const one of running) if (isFor(one.state, recipient, bottle)) one.hear(bottle, pause);
        return gate.opened;
      },
      lost(reason, id) {
        for (const one of running) one.lose(reason, id);
      },
    });

  async function* turn(
    begin: () => State,
    context: Context,
    answer?: Answer,
  ): AsyncGenerator<AgentEvent> {
    if (state === "closed") throw closed();
    const send = (bottle: Bottle) => transport.send(bottle, context.headers);
    const exchange = new Exchange({ name, policy, holdsBottles, send }, begin(), context);
    running.add(exchange);
    try {
      joined ??= join().catch((error) => {
        joined = undefined;
        throw error;
      });
      await joined;
      yield* exchange.run(answer);
    } catch (thrown) {
      const error = ProtoError.from(thrown, "unavailable");
      if (error.code === "unavailable" && connection.state !== "closed") state = "failed";
      throw error;
    } finally {
      running.delete(exchange);
      // The replies of a turn that was handed over are its next owner's.
      const isHandedOver =
        context.signal.aborted && ProtoError.from(context.signal.reason).code === "shutdown";
      if (!isHandedOver && over.push({ ...exchange.state, request: undefined }) > remembered)
        over.shift();
    }
  }

  const port: Agent = {
    async describe(context) {
      // In a directory an agent may be away for hours, and be none the worse for it.
      const pong =
        "url" in config && config.url
          ? await ping(transport, from, to, name, context?.headers)
          : undefined;
      if (pong && state !== "closed") state = "connected";
      return {
        name,
        description: (pong && headerOf(pong, names.description)) ?? `The I2I agent ${to}.`,
      };
    },
    run: (message, context) =>
      meter.stream(turn(() => stateOf(toRequest(message, from, to, context)), context)),
    resume: (handle, answer, context) =>
      meter.stream(turn(() => stateSchema.parse(handle), context, answer)),
  };
  const apart =
    transport instanceof WebSocketTransport && !("transport" in config)
      ? withOwnSockets(port, meter, (headers) =>
          connectI2i({ ...config, headers: { ...config.headers, ...headers } }, options),
        )
      : undefined;
  const connection: Connection<Agent> = {
    port: apart?.port ?? port,
    get state() {
      return state;
    },
    stats: () => meter.stats(),
    async close() {
      state = "closed";
      for (const one of running) one.fail(closed());
      (await joined?.catch(() => undefined))?.();
      await Promise.all([release(), apart?.close()]);
    },
  };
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
  const unmark = markAway(options.registry, path, to === options.name ? [from, to] : [from]);
  return { transport, release: () => transport.close().finally(unmark) };
}

function toRequest(message: Message, from: Address, to: Address, context: Context): Bottle {
  const earlier = conversationSchema.safeParse(context.conversation?.state).data;
  const content = toContent(message.parts, context.warn);
  const { cc, headers } = ownMarks(keptIn(message) ?? { cc: [], headers: [] });
  const trace = Object.entries(context.trace ?? {}).map(
    ([name, value]): Header => [name, oneLine(value)],
  );
  const own = headers.filter(([name]) => !/^trace(parent|state)$/i.test(name));
  return createBottle({
    from,
    // A conversation stays with the member of a group who began it.
    to: (to.startsWith("any:") && earlier && addressOf(earlier.to)) || to,
    replyTo: earlier?.replyTo,
    act: "REQUEST",
    cc,
    body: content.body,
    headers: [[names.stream, "yes"], ...content.headers, ...trace, ...own],
  });
}

function required(text: string): Address {
  const address = addressOf(text);
  if (!address) throw new ProtoError("invalid_config", `${quote(text)} is no I2I address.`);
  return address;
}
