import { type Limits, ProtoError } from "@proto/core";
import type { DialGrpc } from "../client/choose.js";
import type { ListenGrpc } from "../server/service.js";
import type { Channels } from "./client.js";

function notInstalled(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  const message = "A2A over gRPC needs the packages @grpc/grpc-js and @bufbuild/protobuf.";
  throw new ProtoError("unsupported", message, { cause });
}

export const listenGrpc: ListenGrpc = async (server, address) =>
  (await import("./server.js").catch(notInstalled)).listen(server, address);

export function createDialer(name: string, limits: Limits, closed: AbortSignal): DialGrpc {
  let channels: Channels | undefined;
  return async (target, version) => {
    const { Channels } = await import("./client.js").catch(notInstalled);
    channels ??= new Channels(name, limits, closed);
    return channels.transport(target, version);
  };
}
