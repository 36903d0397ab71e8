import { once } from "node:events";
import * as http from "node:http";
import * as net from "node:net";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";

/**
 * What lies between a client and its server: plain HTTP, a WebSocket, any other socket, or with
 * `local` nothing that a proxy could stand in, such as a pipe or a directory.
 */
export type Transport = "http" | "websocket" | "socket" | "local";

/** An answer that the proxy gives in place of the server's. */
export interface Interference {
  status: number;
  headers?: Record<string, string>;
  /** The request is passed on all the same, and the answer waits for this. */
  after?: Promise<unknown>;
}

type Target = { host: string; port: number } | { path: string };

/** A reverse proxy on loopback that fails when it is told to. */
export class FaultyProxy {
  /** Sees the body of each HTTP request, and may answer it. */
  interfere?: (body: string) => Interference | undefined;
  readonly #server: net.Server;
  readonly #sockets = new Set<Duplex>();
  #target?: Target;
  /** While it is down: the status that it answers with. */
  #downStatus?: number;

  constructor(transport: Transport) {
    this.#server =
      transport === "socket"
        ? net.createServer((socket) => this.#tunnel(socket))
        : http
            .createServer((request, response) => {
              this.#forward(request, response).catch(() => response.destroy());
            })
            .on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
    this.#server.on("connection", (socket) => this.#hold(socket));
  }

  /** Whether a client has been given its address. */
  get isInUse(): boolean {
    return this.#target !== undefined;
  }

  /**
   * Leads to a URL, `HOST:PORT` or socket path from now on, and gives its own address in the same
   * form. That stays the same, as the address of a backend does through a restart.
   */
  readonly via = async (address: string): Promise<string> => {
    const [hostPort, host, port] = /(?<=^|\/\/)([\w.]+):(\d+)(?=\/|$)/.exec(address) ?? [];
    this.#target = host ? { host, port: Number(port) } : { path: address };
    if (!this.#server.listening) {
      this.#server.listen(host ? { host: "127.0.0.1", port: 0 } : { path: `${address}~` });
      await once(this.#server, "listening");
    }
    const own = this.#server.address() as net.AddressInfo | string;
    return typeof own === "string" ? own : address.replace(`${hostPort}`, `127.0.0.1:${own.port}`);
  };

  /** Breaks every connection that is open. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** As `cut`, and until `up` nothing gets through: HTTP is answered with `status`. */
  down(status = 502): void {
    this.#downStatus = status;
    this.cut();
  }

  up(): void {
    this.#downStatus = undefined;
  }

  async close(): Promise<void> {
    this.down();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  async #forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const body = await buffer(request);
    const fault = this.#faultFor(body.toString());
    if (!fault || fault.after) {
      const { method, url: path, headers } = request;
      const sent = http.request({ method, path, headers, createConnection: () => this.#dial() });
      response.once("close", () => sent.destroy());
      sent.on("error", () => fault || response.destroy());
      sent.once("response", (reply) => {
        reply.on("error", () => fault || response.destroy());
        if (fault) return;
        response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
        reply.pipe(response);
      });
      sent.end(body);
    }
    if (!fault) return;
    await fault.after;
    response.writeHead(fault.status, { "content-type": "text/html", ...fault.headers });
    response.end(`<html><h1>${http.STATUS_CODES[fault.status]}</h1></html>`);
  }

  #upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    const linesOf = (headers: object) =>
      Object.entries(headers)
        .map(([name, value]) => `${name}: ${value}\r\n`)
        .join("");
    const fault = this.#faultFor("");
    if (fault) {
      const headers = linesOf({ ...fault.headers, "content-length": 0 });
      socket.end(`HTTP/1.1 ${fault.status} ${http.STATUS_CODES[fault.status]}\r\n${headers}\r\n`);
      return;
    }
    const opening = `GET ${request.url} HTTP/1.1\r\n${linesOf(request.headers)}\r\n`;
    this.#tunnel(socket, Buffer.concat([Buffer.from(opening), head]));
  }

  #tunnel(client: Duplex, opening?: Buffer): void {
    if (this.#downStatus) {
      client.destroy();
      return;
    }
    const server = this.#dial();
    if (opening) server.write(opening);
    client.pipe(server).pipe(client);
    client.once("close", () => server.end());
    server.once("close", () => client.end());
  }

  #faultFor(body: string): Interference | undefined {
    return this.#downStatus ? { status: this.#downStatus } : this.interfere?.(body);
  }

  #dial(): net.Socket {
    return this.#hold(net.connect({ ...(this.#target as Target), noDelay: true }));
  }

  #hold(socket: net.Socket): net.Socket {
    this.#sockets.add(socket);
    return socket.on("error", () => {}).once("close", () => this.#sockets.delete(socket));
  }
}
