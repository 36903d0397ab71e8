import type { Agent, Connection, ConnectOptions } from "@proto/core";
import { connectAgent } from "@proto/link";
import type { OpenJiuwenConfig } from "../config.js";
import { framing } from "../framing.js";

/** Presents an agent behind frame B's TCP link as a port. It connects on first use. */
export function connectOpenJiuwen(
  config: OpenJiuwenConfig,
  options?: ConnectOptions,
): Connection<Agent> {
  return connectAgent(framing, config, options);
}
