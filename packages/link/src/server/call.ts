import { type Backend, type Caller, type Json, type JsonObject, ProtoError } from "@proto/core";
import type { Shares } from "@proto/core/internal";
import type { Serving } from "@proto/tasks";
import type { Framing } from "../framing.js";
import type { Incoming, Link } from "../link.js";

/** What all the connections of one server share. */
export interface ServerState extends Serving {
  framing: Framing;
  /** Differs each time that a server starts. */
  instance: string;
  /** The backend for a call that names none. */
  agent?: string;
  /** The requests that are open, over all connections. */
  requests: Shares;
}

/** A request from a peer whose caller is known. */
export interface Call {
  server: ServerState;
  caller: Caller;
  link: Link;
  incoming: Incoming;
}

export type Method = (params: JsonObject, call: Call) => Json | Promise<Json>;

/** Whether a frame's target means the server itself, and no backend or peer. */
export function isServerName({ framing }: ServerState, target: string): boolean {
  return target === "" || target === "gateway" || target === framing.serverName;
}

export function servedBackends({ backends }: ServerState, caller: Caller): Backend[] {
  return backends.list(caller).filter(({ kind }) => kind !== "model");
}

/** The backend that the params name, or else the frame's target, or else the only one. */
export function backendFor(
  server: ServerState,
  caller: Caller,
  target: string,
  named?: string,
): Backend {
  if (named !== undefined || !isServerName(server, target))
    return server.backends.get(named ?? target, caller);
  const all = servedBackends(server, caller);
  const name = all.find((one) => one.name === target)?.name ?? server.agent;
  if (name !== undefined) return server.backends.get(name, caller);
  const agents = all.filter(({ kind }) => kind === "agent");
  const [only, another] = agents.length > 0 ? agents : all;
  if (only && !another) return only;
  const names = all.map((one) => one.name).join(", ") || "none";
  const message = `Name an agent, as the frame's target or as agent_id. The names are: ${names}.`;
  throw new ProtoError("invalid_request", message);
}

export function backendOf({ server, caller, incoming }: Call, named?: string): Backend {
  return backendFor(server, caller, incoming.header.target, named);
}
