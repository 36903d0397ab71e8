// The main entry point's names, with gRPC as well. Its libraries load on its first use.
import type { Adapter, ConnectOptions } from "@proto/core";
import { a2a as overHttp } from "./adapter.js";
import { type A2aConnection, openConnection } from "./client/connect.js";
import type { A2aConfig, A2aSettings } from "./config.js";
import { createDialer, listenGrpc } from "./grpc/lazy.js";
import {
  type A2aServer,
  type A2aServerOptions,
  openServer,
  openService,
} from "./server/service.js";

export type { A2aConfig, A2aConnection, A2aServer, A2aServerOptions, A2aSettings };

/** The Agent2Agent protocol over JSON-RPC, REST and gRPC, for a registry. */
export const a2a: Adapter<A2aConfig, A2aSettings> = {
  ...overHttp,
  description: "Agent2Agent 1.0 and 0.3 over JSON-RPC, REST and gRPC",
  connect: { agent: connectA2a },
  serve: { ...overHttp.serve, http: (options) => openService(options, listenGrpc) },
};

/** Presents a remote A2A agent as an `Agent`, over any binding. Nothing is sent until it is used. */
export function connectA2a(config: A2aConfig, options?: ConnectOptions): A2aConnection {
  return openConnection(config, options, createDialer);
}

/** Serves each agent and toolset over HTTP, and once it is started, at the address `grpc` too. */
export function createA2aServer(options: A2aServerOptions): A2aServer {
  return openServer(options, listenGrpc);
}
