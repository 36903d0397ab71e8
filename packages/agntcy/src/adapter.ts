import type { Adapter } from "@proto/core";
import pkg from "../package.json" with { type: "json" };
import { cli } from "./cli-hooks.js";
import { connectAgntcy } from "./client/connect.js";
import { codec } from "./codec.js";
import { type AgntcyConfig, type AgntcySettings, configSchema, settingsSchema } from "./config.js";
import { auto, detect } from "./detect.js";
import { openService } from "./server/service.js";

/** AGNTCY's Agent Connect Protocol, for a registry. */
export const agntcy: Adapter<AgntcyConfig, AgntcySettings> = {
  name: "agntcy",
  version: pkg.version,
  description: "AGNTCY's Agent Connect Protocol 0.2.3",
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
  connect: { agent: connectAgntcy },
  serve: { config: settingsSchema, http: openService, auto },
  cli,
  codec,
  detect,
};
