import {
  type Agent,
  type Capability,
  type Connection,
  type ConnectOptions,
  createConnection,
  type Toolset,
} from "@proto/core";
import type { RemoteConfig } from "../config.js";
import type { Framing } from "../framing.js";
import { remoteAgent } from "./agent.js";
import { Remote } from "./remote.js";
import { refuseUnrelated, remoteToolset } from "./toolset.js";

/** What an agent can do over any framing. */
export const agentCapabilities: readonly Capability[] = [
  "streaming",
  "questions",
  "cancellation",
  "conversations",
  "files",
  "data",
  "resume",
];

/** Presents what is served at an address as an agent. */
export function connectAgent(
  framing: Framing,
  config: RemoteConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const remote = new Remote(framing, config, options);
  return connectionOf(remote, remoteAgent(remote));
}

/** Presents what is served at an address as a toolset. No call is ever sent twice. */
export function connectToolset(
  framing: Framing,
  config: RemoteConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  const remote = new Remote(framing, config, options, { request: refuseUnrelated });
  return connectionOf(remote, remoteToolset(remote));
}

function connectionOf<Port extends Agent | Toolset>(remote: Remote, port: Port): Connection<Port> {
  return createConnection({
    name: remote.name,
    port,
    // A socket shows that it is lost without waiting for a call to fail.
    state: () => remote.state,
    close: (reason) => remote.close(reason),
  });
}
