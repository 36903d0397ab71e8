import { mkdir, realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { type Listener, ProtoError, type ServeOptions } from "@proto/core";
import { durationMs } from "@proto/wire";
import type { Settings } from "../config.js";
import { isReserved } from "../reserved-names.js";
import { keyOf } from "../transports/directory/names.js";
import { DirectoryTransport } from "../transports/directory/transport.js";
import type { Transport } from "../transports/transport.js";
import { Dispatcher } from "./dispatcher.js";
import { TransportServer } from "./transport-server.js";

export interface TransportServeOptions extends ServeOptions {
  /** Tells this transport from others that share the store, whose owed results are theirs. */
  place?: string;
}

/** Puts the backends on a transport, as the caller `anonymous`. Closing leaves the transport open. */
export async function serveOn(
  transport: Transport,
  options: TransportServeOptions,
): Promise<{ close(): Promise<void> }> {
  const { place = "", registry } = options;
  const dispatcher = new Dispatcher(options);
  const { serving } = dispatcher;
  const server = new TransportServer(dispatcher, transport, {
    owed: serving.tasks.records(`i2i/owed/${keyOf(place)}`),
    isReserved: (name) => isReserved(registry, place, name),
  });
  const close = async () => {
    await serving.close();
    await server.close();
  };
  await server.start().catch(async (error) => {
    await close();
    throw error;
  });
  return { close };
}

/** Serves the directory of a gateway's settings, if they name one. */
export async function listen(options: ServeOptions & Settings): Promise<Listener> {
  const { directory = ".", bottles, groups = {}, settle, limits, logger } = options;
  if (bottles === undefined) return { addresses: [], close: async () => {} };
  const path = resolve(directory, bottles);
  const mistake = (problem: string) =>
    new ProtoError("invalid_config", `serve.i2i.directory: ${problem}`);
  // Whoever can write here can run the agents.
  await mkdir(path, { recursive: true, mode: 0o700 }).catch(({ code }) => {
    throw mistake(`${path} cannot be made a directory (${code}).`);
  });
  const place = await realpath(path);
  if (place === (await realpath(directory)))
    throw mistake(
      "expected a directory of its own, as any file in it that is no bottle is set aside.",
    );

  const settleMs = settle === undefined ? undefined : durationMs(settle);
  const transport = new DirectoryTransport(place, { settleMs, limits, logger });
  for (const [name, members] of Object.entries(groups)) await transport.createGroup(name, members);
  const server = await serveOn(transport, { ...options, place });
  return {
    addresses: [`the directory ${path}`],
    async close() {
      await transport.close();
      await server.close();
    },
  };
}
