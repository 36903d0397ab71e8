import {
  anonymous,
  asAgent,
  type Backends,
  type Caller,
  createBackends,
  type Duplex,
  ProtoError,
  type StreamOptions,
  type StreamService,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import { lineDuplex } from "@proto/wire";
import type { AcpSettings } from "../config.js";
import { v2Server } from "../v2/index.js";
import { ClientConnection } from "./connection.js";

export interface AcpServeOptions extends StreamOptions, AcpSettings {
  /**
   * Default: this process's stdin and stdout. The other end of a duplex given here may be anywhere,
   * so the directories that it names are not used.
   */
  duplex?: Duplex;
}

/** Serves one backend as an ACP agent. Throws at once if `name` does not pick one. */
export function serveAcp(options: AcpServeOptions): StreamService {
  if (options.duplex) return serveDuplex(options.duplex, options, { isLocal: false });
  const stdio = lineDuplex(process.stdin, process.stdout, options.limits);
  const service = serveDuplex(stdio, options, { isLocal: true });
  // An open stdin would keep the process alive after `close`.
  void service.done.then(() => process.stdin.destroy());
  return service;
}

/** `isLocal` says that the client is on this machine, and may name a session's directory. */
export function serveDuplex(
  duplex: Duplex,
  options: StreamOptions & AcpSettings,
  { isLocal }: { isLocal: boolean },
): ClientConnection {
  const { caller = anonymous, backends = createBackends(options) } = options;
  const { name } = asAgent(backends.get(options.name ?? onlyName(backends, caller), caller));
  const serving = withServeDefaults({ ...options, backends });
  const inV1 = options.version === 2 ? v2Server(duplex, { ...serving, caller: caller.id }) : duplex;
  return new ClientConnection(inV1, { ...serving, name, caller, isLocal });
}

function onlyName(backends: Backends, caller: Caller): string {
  const servable = backends.list(caller).filter(({ kind }) => kind !== "model");
  const agents = servable.filter(({ kind }) => kind === "agent");
  const [only, another] = agents.length > 0 ? agents : servable;
  if (!only)
    throw new ProtoError("invalid_config", "There is no agent or toolset to serve by ACP.");
  if (!another) return only.name;
  const names = servable.map(({ name }) => name).join(", ");
  throw new ProtoError("invalid_config", `ACP serves one agent at a time. Name one of: ${names}.`);
}
