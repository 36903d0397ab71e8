import {
  type Caller,
  type Duplex,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  type HandlerOptions,
  Holding,
  type HttpHandler,
  httpStatus,
  retryAfter,
  SseStream,
  shiftPath,
} from "@proto/wire";
import { bottleType } from "../transports/remote.js";
import { type Address, toAddress } from "../wire/address.js";
import { type Bottle, headerOf, kindOf } from "../wire/bottle.js";
import { errorCodeOf, hasTag, names } from "../wire/extensions.js";
import { writeBottle } from "../wire/write.js";
import { Desk } from "./dispatcher.js";
import { readBottle, unaddressed } from "./frames.js";
import { Session } from "./session.js";
import type { I2iServeOptions } from "./settings.js";
import { serveSocket } from "./socket.js";

/** Serves over HTTP and WebSocket, without a gateway. */
export function serveI2i(options: I2iServeOptions & HandlerOptions): HttpHandler {
  return createHttpHandler(serveHttp(options), options);
}

/** Bottles that are POSTed or sent on a WebSocket. Below `/NAME`, each is for that agent. */
export function serveHttp(options: I2iServeOptions): HttpService {
  const serving = withServeDefaults(options);
  const { limits } = serving;
  const desk = new Desk(serving);
  const closers = new Set<() => void>();

  /** Resolves when `session` has nothing more to say, its caller has left, or the server closes. */
  async function attend(session: Session, request: HttpRequest): Promise<void> {
    const close = () => session.close();
    closers.add(close);
    request.onDisconnect(close);
    await session.idle();
    closers.delete(close);
  }

  async function respond(request: HttpRequest): Promise<HttpResponse> {
    const caller = await serving.authenticate(request);
    const [name, { path }] = shiftPath(request);
    const to = toAddress(`agent:${name}`);
    if ((name && !to) || path.length > 1)
      throw new ProtoError("not_found", "Nothing is served at this path.");
    if (request.wantsWebSocket)
      return {
        status: 101,
        webSocket: { limits, open: (duplex) => open(duplex, request, caller, to) },
      };
    if (request.method !== "POST") {
      const { headers, body } = refused(
        new ProtoError("invalid_request", "POST a bottle, or open a WebSocket."),
      );
      return { status: 405, headers: { ...headers, allow: "POST" }, body };
    }
    const bottle = readBottle(await bodyOf(request, limits.messageBytes), to);
    if (request.exchange && kindOf(bottle) === "PING" && hasTag(bottle, "follow"))
      request.exchange.isSubscription = true;
    const isStream = request.header("accept")?.includes("text/event-stream");
    return (isStream ? stream : reply)(bottle, request, caller);
  }

  /** Every reply as an event. Its data is a JSON string, as an event cannot hold a CR. */
  async function stream(
    bottle: Bottle,
    request: HttpRequest,
    caller: Caller,
  ): Promise<HttpResponse> {
    const events = new SseStream(limits, caller.id);
    const early: Bottle[] = [];
    const send = async (one: Bottle) => {
      if (early.length < 2) early.push(one);
      events.send({ data: stringifyJson(writeBottle(one)) });
      await events.drained();
    };
    const session = new Session(desk, options, { caller, send, waits: "requests" });
    await session.receive(bottle);
    const [first, second] = early;
    if (first && !second && hasTag(first, "error")) return single(first);
    void attend(session, request).then(() => events.end());
    return events.response();
  }

  /** The last word of each recipient. */
  async function reply(
    bottle: Bottle,
    request: HttpRequest,
    caller: Caller,
  ): Promise<HttpResponse> {
    const last = new Map<Address, Bottle>();
    const isPrompt = /\brespond-async\b/i.test(request.header("prefer") ?? "");
    // One recipient's result is held while another's is waited for.
    const holding = new Holding(caller.id);
    const send = async (one: Bottle) => {
      if (isPrompt && last.has(one.from)) return;
      const isResult = one.act === "INFORM" && !hasTag(one, "partial") && !hasTag(one, "error");
      last.set(one.from, isResult ? holding.add(one) : one);
    };
    const session = new Session(desk, options, { caller, send, waits: "always" });
    try {
      await session.receive(bottle);
      if (isPrompt) session.close();
      else await attend(session, request);
    } finally {
      holding.end();
    }
    const [first, ...rest] = last.values();
    if (!first) return { status: 202 };
    if (rest.length === 0) return single(first);
    const boundary = crypto.randomUUID();
    const parts = [first, ...rest].map(
      (one) => `--${boundary}\r\nContent-Type: ${bottleType}\r\n\r\n${writeBottle(one)}\r\n`,
    );
    const headers = { "content-type": `multipart/mixed; boundary=${boundary}` };
    return { status: 200, headers, body: `${parts.join("")}--${boundary}--\r\n` };
  }

  function open(duplex: Duplex, request: HttpRequest, caller: Caller, to: Address | undefined) {
    const close = () => void duplex.close();
    closers.add(close);
    serveSocket(duplex, {
      desk,
      options,
      request,
      caller,
      to,
      closed: () => closers.delete(close),
    });
  }

  return {
    handle: (request) => respond(request).catch(refused),
    async close() {
      await serving.close();
      for (const close of closers) close();
    },
  };
}

/** Bytes that are not UTF-8 reach us as U+FFFD, which is longer than what it stands for. */
async function bodyOf(request: HttpRequest, maxBytes: number): Promise<string> {
  const text = await request.text(maxBytes);
  const length = Number(request.header("content-length"));
  if (text.includes("\ufffd") && !text.includes("\0") && Buffer.byteLength(text) > length)
    throw new ProtoError("malformed", "This is not UTF-8. Save the bottle as UTF-8.");
  return text;
}

function single(bottle: Bottle): HttpResponse {
  const code = headerOf(bottle, names.errorCode);
  const ours = code === "shutdown" ? code : errorCodeOf(bottle);
  const status = hasTag(bottle, "error") ? httpStatus(ours) : bottle.act === "PROMISE" ? 202 : 200;
  const wait = headerOf(bottle, names.retryAfter);
  const headers = { "content-type": bottleType, ...(wait && { "retry-after": wait }) };
  return { status, headers, body: writeBottle(bottle) };
}

function refused(thrown: unknown): HttpResponse {
  const status = httpStatus(ProtoError.from(thrown).code);
  const headers = {
    "content-type": bottleType,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...retryAfter(thrown),
  };
  return { status, headers, body: writeBottle(unaddressed(thrown)) };
}
