import grpc from "@grpc/grpc-js";
import { type HttpRequest, InFlight, type Limits, ProtoError, sleep } from "@proto/core";
import { objectOf, objectsOf } from "@proto/core/internal";
import type { Operation } from "../dialects/dialect.js";
import { toStatus } from "../errors.js";
import { replyHeaders } from "../server/call.js";
import { checkVersion, handlers, isStream } from "../server/dispatch.js";
import { authority, type ServerState } from "../server/state.js";
import { type Method, methods, type Version, versions } from "../wire.js";
import { GrpcExchange, type Stream } from "./exchange.js";
import {
  asBytes,
  checkWeight,
  decode,
  describeMethod,
  dialects,
  encode,
  statusKey,
  statusMessage,
} from "./protobuf.js";

/** How long callers have to read their last frames when the server closes. */
const closeGraceMs = 1000;

type Route = { version: Version; method: Method; operation: Operation };

/** Serves both versions on one port, in plain text: as for HTTP, TLS is a proxy's job. */
export async function listen(state: ServerState, { host, port }: { host: string; port: number }) {
  const server = new grpc.Server({
    "grpc.max_receive_message_length": state.serving.limits.messageBytes,
    // Finds the callers that have vanished, and keeps proxies from dropping a quiet stream.
    "grpc.keepalive_time_ms": 60_000,
  });
  const open = new InFlight<AbortController>();
  for (const version of versions) {
    for (const method of methods) {
      const operation = dialects[version].operations[method];
      if (!operation) continue;
      const handler = (stream: Stream) => {
        const stop = new AbortController();
        void serve(state, stream, { version, method, operation }, stop).finally(open.add(stop));
      };
      const { path } = describeMethod(version, operation.name);
      // On the wire one message is a stream of one, and a stream is read only when we ask.
      server.register(path, handler, asBytes, asBytes, "bidi");
    }
  }
  const bound = await new Promise<number>((resolve, reject) => {
    const address = authority(host, port);
    server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (cause, bound) => {
      if (!cause) return resolve(bound);
      const why = /EADDRINUSE/.test(cause.message) ? "the port is in use" : cause.message;
      reject(new ProtoError("unavailable", `Cannot serve gRPC on ${address}: ${why}.`, { cause }));
    });
  });
  return {
    port: bound,
    async close() {
      const reason = new ProtoError("shutdown", "The server is shutting down.");
      for (const stop of open.values()) stop.abort(reason);
      const drained = new Promise((resolve) => server.tryShutdown(resolve));
      await Promise.race([drained, sleep(closeGraceMs, undefined, { ref: false })]);
      server.forceShutdown();
    },
  };
}

async function serve(state: ServerState, stream: Stream, route: Route, stop: AbortController) {
  const { version, method, operation } = route;
  const { authenticate, limits } = state.serving;
  const exchange = new GrpcExchange(stream, (error) => failureOf(error, limits));
  const request = asHttpRequest(stream, exchange);
  const releaseMessage = exchange.retain();
  exchange.onEnd(() => stop.abort(new ProtoError("cancelled", "The caller left.")));
  const { input, output } = describeMethod(version, operation.name);
  try {
    const caller = await authenticate(request);
    // The service's name has already said which version this is, so a header can only disagree.
    checkVersion(request.header("a2a-version") || version, version, "this service");
    const bytes = await exchange.read((message) => checkWeight(input, message, limits));
    const params = objectOf(operation.params.read(decode(input, bytes, limits)));
    const name = params.tenant ?? state.defaultAgent(caller);
    if (typeof name !== "string") {
      const message = "Several agents are served here. Name one as the tenant, as its card does.";
      throw new ProtoError("invalid_request", message);
    }
    const call = { ...state.callTo(name, request, { caller, signal: stop.signal }), version };
    const result = await handlers[method](call, params);
    stream.sendMetadata(metadataOf(replyHeaders(call, version)));
    for await (const value of isStream(result) ? result : [result])
      await exchange.send(encode(output, operation.result.write(value), limits));
    await exchange.end();
  } catch (error) {
    await exchange.end(error);
  } finally {
    releaseMessage();
  }
}

/** A gRPC call is an HTTP request, which lets one `authenticate` serve every binding. */
function asHttpRequest(stream: Stream, exchange: GrpcExchange): HttpRequest {
  return {
    method: "POST",
    path: stream.getPath(),
    query: "",
    base: `http://${stream.getHost()}`,
    raw: stream,
    exchange,
    header: (name) => stream.metadata.get(name).join(", ") || undefined,
    text: async () => "",
    onDisconnect: (listener) => exchange.onEnd(listener),
  };
}

function metadataOf(headers: Record<string, string>): grpc.Metadata {
  const metadata = new grpc.Metadata();
  for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
  return metadata;
}

function failureOf(thrown: unknown, limits: Limits): Partial<grpc.StatusObject> {
  const { status, message: whole, details } = toStatus(thrown);
  const code = grpc.status[status as keyof typeof grpc.status];
  // It travels in a trailer, twice, and peers refuse trailers past 8 KiB.
  const message = Buffer.from(whole.slice(0, 500)).toString();
  const infos = objectsOf(details)
    .filter((detail) => `${detail["@type"]}`.endsWith("/google.rpc.ErrorInfo"))
    .map((info) => ({
      "@type": info["@type"],
      reason: `${info.reason}`,
      domain: `${info.domain}`,
    }));
  const metadata = new grpc.Metadata();
  metadata.set(statusKey, encode(statusMessage, { code, message, details: infos }, limits));
  const { retryAfterMs } = ProtoError.from(thrown);
  if (retryAfterMs !== undefined)
    metadata.set("grpc-retry-pushback-ms", `${Math.ceil(retryAfterMs)}`);
  return { code, details: message, metadata };
}
