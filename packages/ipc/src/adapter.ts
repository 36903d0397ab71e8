import type { Adapter } from "@proto/core";
import { hostPortField, remoteFields } from "@proto/link";
import * as z from "zod";
import pkg from "../package.json" with { type: "json" };
import { connectIpcAgent, connectIpcToolset, type IpcConfig } from "./client/connect.js";
import { codec, detect } from "./from-wire.js";
import { type IpcSettings, listenIpc } from "./server/service.js";

const common = { path: z.string().min(1).optional(), acceptZeroChecksum: z.boolean().optional() };

/** AgentsIPC, for a registry or a gateway. */
export const ipc: Adapter<IpcConfig, IpcSettings> = {
  name: "ipc",
  version: pkg.version,
  description: "AgentsIPC: JSON-RPC behind a binary header, between processes.",
  capabilities: [
    ...(["agents", "tools", "streaming", "questions", "cancellation"] as const),
    ...(["conversations", "files", "data", "resume"] as const),
  ],
  config: z
    .strictObject({ ...common, ...remoteFields, address: hostPortField.optional() })
    .refine(
      ({ path, address }) => (path === undefined) !== (address === undefined),
      'expected either "path" or "address"',
    ),
  connect: { agent: connectIpcAgent, toolset: connectIpcToolset },
  serve: {
    config: z
      .strictObject({
        ...common,
        listen: hostPortField.optional(),
        agent: z.string().min(1).optional(),
      })
      .refine(
        ({ path, listen }) => path !== undefined || listen !== undefined,
        'expected "path", "listen" or both',
      ),
    listen: listenIpc,
  },
  codec,
  detect,
};
