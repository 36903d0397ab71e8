import { createServer, type Server, type Socket } from "node:net";
import { resolve } from "node:path";
import { type Duplex, type Logger, ProtoError, type StreamService } from "@proto/core";
import { lineDuplex } from "@proto/wire";
import { listenPrivately } from "@proto/wire/internal";
import type { LoadedConfig } from "./config/load.js";
import { mistake } from "./config/source.js";

type Serve = (protocol: string, duplex: Duplex) => Promise<StreamService>;

/** The Unix sockets that a config names with `serve.NAME.path`. Each connection is served as stdio is. */
export class Sockets {
  readonly #paths: Map<string, string>;
  readonly #loaded: LoadedConfig;
  readonly #logger: Logger;
  readonly #serve: Serve;
  readonly #servers: Server[] = [];
  readonly #connections = new Set<Socket>();
  #listening?: Promise<{ protocol: string; path: string }[]>;
  #isStopped = false;

  /** `paths` are by adapter, as the config gives them. */
  constructor(paths: Map<string, string>, loaded: LoadedConfig, logger: Logger, serve: Serve) {
    this.#paths = paths;
    this.#loaded = loaded;
    this.#logger = logger;
    this.#serve = serve;
  }

  /** Listens on all of them, or on none. */
  async listen() {
    if (this.#isStopped) throw new ProtoError("shutdown", "The gateway is closed.");
    this.#listening ??= this.#listenOnAll();
    return this.#listening;
  }

  /** Removes the sockets' files. Those who are connected stay so. */
  async stopListening(): Promise<void> {
    this.#isStopped = true;
    await this.#listening?.catch(() => {});
    this.#closeServers();
  }

  disconnect(): void {
    for (const socket of this.#connections) socket.destroy();
  }

  async #listenOnAll() {
    const { source } = this.#loaded;
    const sockets = [...this.#paths].map(([protocol, path]) => ({
      protocol,
      path: resolve(source.directory, path),
    }));
    for (const { protocol, path } of sockets) {
      // A peer that has sent all its requests still gets their replies.
      const server = createServer({ allowHalfOpen: true }, (one) => this.#accept(protocol, one));
      await listenPrivately(server, path).catch((cause) => {
        this.#closeServers();
        this.#listening = undefined;
        const problem = `cannot listen on ${path}: ${ProtoError.from(cause).message}`;
        const { message } = mistake(source, ["serve", protocol, "path"], problem);
        throw new ProtoError("unavailable", message, { cause });
      });
      server.on("error", ({ message }) => this.#logger.warn({ protocol }, message));
      this.#servers.push(server);
    }
    return sockets;
  }

  async #accept(protocol: string, socket: Socket): Promise<void> {
    this.#connections.add(socket);
    socket.once("close", () => this.#connections.delete(socket));
    try {
      const duplex = lineDuplex(socket, socket, this.#loaded.config.limits);
      await (await this.#serve(protocol, duplex)).done;
    } catch (error) {
      this.#logger.warn({ protocol }, ProtoError.from(error).message);
    }
    socket.destroySoon();
  }

  #closeServers(): void {
    for (const server of this.#servers.splice(0)) server.close();
  }
}
