import { type Limits, ProtoError } from "@proto/core";
import type { GrpcDialer } from "../client/choose.js";
import type { ListenGrpc } from "../server/service.js";
import type { Channels } from "./client.js";

function notInstalled(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  const message = "A2A over gRPC needs the packages @grpc/grpc-js and @bufbuild/protobuf.";
  throw new ProtoError("unsupported", message, { cause });
}

export const listenGrpc: ListenGrpc = async (server, address) =>
  (await import("./server.js").catch(notInstalled)).listen(server, address);

export function createDialer(name: string, limits: Limits): GrpcDialer {
  let channels: Channels | undefined;
  let isClosed = false;
  return {
    async dial(target, version) {
      const { Channels } = await import("./client.js").catch(notInstalled);
      if (isClosed) throw new ProtoError("shutdown", `The connection to "${name}" is closed.`);
      channels ??= new Channels(name, limits);
      return channels.transport(target, version);
    },
    close() {
      isClosed = true;
      channels?.close();
    },
  };
}
