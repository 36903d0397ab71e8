import type { Adapter, ConnectOptions } from "@proto/core";
import pkg from "../package.json" with { type: "json" };
import { cli } from "./cli-hooks.js";
import { type A2aConnection, openConnection } from "./client/connect.js";
import { codec } from "./codec.js";
import { type A2aConfig, type A2aSettings, configSchema, settingsSchema } from "./config.js";
import { detect } from "./detect.js";
import {
  type A2aServer,
  type A2aServerOptions,
  openServer,
  openService,
} from "./server/service.js";

/** The Agent2Agent protocol over JSON-RPC and REST, for a registry. */
export const a2a: Adapter<A2aConfig, A2aSettings> = {
  name: "a2a",
  version: pkg.version,
  description: "Agent2Agent 1.0 and 0.3 over JSON-RPC and REST",
  capabilities: [
    "agents",
    "streaming",
    "questions",
    "cancellation",
    "conversations",
    "files",
    "data",
    "resume",
  ],
  config: configSchema,
  connect: { agent: connectA2a },
  serve: { config: settingsSchema, http: (options) => openService(options) },
  cli,
  codec,
  detect,
};

/** Presents a remote A2A agent as an `Agent`. Nothing is sent until it is used. */
export function connectA2a(config: A2aConfig, options?: ConnectOptions): A2aConnection {
  return openConnection(config, options);
}

/** Serves each agent and toolset at `/NAME`, with its card and its REST paths beneath that. */
export function createA2aServer(options: A2aServerOptions): A2aServer {
  return openServer(options);
}
