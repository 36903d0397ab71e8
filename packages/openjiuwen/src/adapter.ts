import type { Adapter } from "@proto/core";
import { agentCapabilities } from "@proto/link/internal";
import pkg from "../package.json" with { type: "json" };
import { connectOpenJiuwen } from "./client/connect.js";
import {
  configSchema,
  type OpenJiuwenConfig,
  type OpenJiuwenSettings,
  settingsSchema,
} from "./config.js";
import { detect, fromFrame, split } from "./from-wire.js";
import { listenOpenJiuwen } from "./server/service.js";
import { toFrame } from "./to-wire.js";

/** Airymax's OpenJiuwen framing, for a registry or a gateway. */
export const openjiuwen: Adapter<OpenJiuwenConfig, OpenJiuwenSettings> = {
  name: "openjiuwen",
  version: pkg.version,
  description: "Airymax's OpenJiuwen framing, over TCP.",
  capabilities: ["agents", ...agentCapabilities],
  config: configSchema,
  connect: { agent: connectOpenJiuwen },
  serve: { config: settingsSchema, listen: listenOpenJiuwen },
  codec: { split, decode: fromFrame, encode: toFrame },
  detect,
};
