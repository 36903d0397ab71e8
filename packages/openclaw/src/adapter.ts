import type { Adapter } from "@proto/core";
import pkg from "../package.json" with { type: "json" };
import { connectOpenClaw } from "./client/connect.js";
import { connectOpenClawTools } from "./client/toolset.js";
import { codec, detect } from "./codec.js";
import { configSchema, type OpenClawConfig } from "./config.js";

/** A client of OpenClaw's Gateway protocol, for a registry or a gateway. */
export const openclaw: Adapter<OpenClawConfig> = {
  name: "openclaw",
  version: pkg.version,
  description: "The agents and tools of an OpenClaw Gateway.",
  capabilities: [
    "agents",
    "tools",
    "streaming",
    "questions",
    "cancellation",
    "conversations",
    "files",
    "resume",
  ],
  config: configSchema,
  connect: { agent: connectOpenClaw, toolset: connectOpenClawTools },
  codec,
  detect,
};
