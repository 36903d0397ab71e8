import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { anonymous, type Listener, ProtoError, type ServeOptions } from "@proto/core";
import { Shares } from "@proto/core/internal";
import { withServeDefaults } from "@proto/tasks";
import { isLoopback, listenPrivately, maxOpenRequests } from "@proto/wire/internal";
import {
  type Address,
  describeAddress,
  hostPort,
  isPipe,
  socketPath,
  tcpOptions,
} from "../address.js";
import type { ListenSettings } from "../config.js";
import type { Framing } from "../framing.js";
import { extrasOf, type Features } from "./features.js";
import { Session } from "./session.js";

export interface SocketListener extends Listener {
  /** The TCP port, if there is one. */
  port?: number;
}

/** Listens on all that `options` name, or on none of it. */
export async function listen(
  framing: Framing,
  options: ServeOptions & ListenSettings,
  features: Features = {},
  checkHost = (host: string) => requireKeys(host, options),
): Promise<SocketListener> {
  const wanted: Address[] = [];
  if (options.path !== undefined)
    wanted.push({ path: socketPath(options.path, options.directory) });
  if (options.listen !== undefined) wanted.push(hostPort(options.listen));
  if (wanted.length === 0) throw new ProtoError("invalid_config", "Say where to listen.");
  for (const address of wanted) if ("host" in address) checkHost(address.host);

  const serving = withServeDefaults(options);
  const requests = new Shares(2 * maxOpenRequests);
  const state = {
    ...serving,
    framing,
    requests,
    instance: crypto.randomUUID(),
    agent: options.agent,
  };
  try {
    if (state.agent) state.backends.get(state.agent, anonymous);
  } catch (error) {
    // Only a warning: it may be hidden from this caller, or come with a reload.
    state.logger.warn({}, `serve.${framing.protocol}.agent: ${ProtoError.from(error).message}`);
  }
  const extras = extrasOf(features, state);
  const servers: Server[] = [];
  const sessions = new Set<Session>();
  const listener: SocketListener = {
    addresses: [],
    async close() {
      for (const server of servers.splice(0)) server.close();
      await serving.close();
      // The endings of the tasks that were just stopped go out first.
      await nextTurn();
      for (const { link } of sessions)
        link.close(new ProtoError("shutdown", "The server is shutting down."));
    },
  };

  for (const address of wanted) {
    const isLocal = "path" in address;
    const server = createServer({ allowHalfOpen: true, ...(!isLocal && tcpOptions) }, (socket) => {
      const session = new Session(socket, state, extras, isLocal);
      sessions.add(session);
      socket.once("close", () => sessions.delete(session));
    });
    try {
      if (isLocal && !isPipe(address.path)) await listenPrivately(server, address.path);
      else await once(server.listen(address), "listening");
    } catch (cause) {
      await listener.close();
      const why = ProtoError.from(cause).message;
      const message = `Cannot serve ${framing.protocol} on ${describeAddress(address)}: ${why}.`;
      throw new ProtoError("unavailable", message, { cause });
    }
    server.on("error", ({ message }) => state.logger.warn({ protocol: framing.protocol }, message));
    servers.push(server);
    if (!isLocal) {
      address.port = (server.address() as AddressInfo).port;
      listener.port = address.port;
    }
    listener.addresses.push(describeAddress(address));
  }
  return listener;
}

function requireKeys(host: string, { authenticate }: ServeOptions): void {
  if (authenticate || isLoopback(host)) return;
  const message = `${host} is reachable from other machines, so serving there needs "authenticate".`;
  throw new ProtoError("invalid_config", message);
}
