import {
  type Duplex,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import {
  createHttpHandler,
  createHttpService,
  type HandlerOptions,
  type HttpHandler,
  httpStatus,
  type RouteCall,
  SseStream,
} from "@proto/wire";
import { Holding } from "@proto/wire/internal";
import type { I2iServeOptions } from "../config.js";
import { errorCodeOf, unaddressedRefusal } from "../errors.js";
import { readBottle } from "../from-wire.js";
import { type Address, quote, toAddress } from "../wire/address.js";
import { type Bottle, bottleType, headerOf, kindOf } from "../wire/bottle.js";
import { hasTag, names } from "../wire/extensions.js";
import { writeBottle } from "../wire/write.js";
import { Dispatcher } from "./dispatcher.js";
import { Session } from "./session.js";
import { serveSocket } from "./socket.js";

const hint = "POST a bottle, or open a WebSocket.";

/** Serves over HTTP and WebSocket, without a gateway. */
export function serveI2i(options: I2iServeOptions & HandlerOptions): HttpHandler {
  return createHttpHandler(serveHttp(options), options);
}

/** Bottles that are POSTed or sent on a WebSocket. Below `/NAME`, each is for that agent. */
export function serveHttp(options: I2iServeOptions): HttpService {
  const dispatcher = new Dispatcher(options);
  const { serving } = dispatcher;
  const { tasks, limits } = serving;
  const sockets = new Set<Duplex>();

  async function post(call: RouteCall): Promise<HttpResponse> {
    const { request } = call;
    const to = recipientOf(call);
    const bottle = readBottle(await bodyOf(request, limits.messageBytes), to);
    if (request.exchange && kindOf(bottle) === "PING" && hasTag(bottle, "follow"))
      request.exchange.isSubscription = true;
    const isStream = request.header("accept")?.includes("text/event-stream");
    return (isStream ? stream : reply)(bottle, call);
  }

  /** Every reply as an event. Its data is a JSON string, as an event cannot hold a CR. */
  async function stream(bottle: Bottle, { caller, signal }: RouteCall): Promise<HttpResponse> {
    const events = new SseStream(limits, caller.id);
    const early: Bottle[] = [];
    const send = async (one: Bottle) => {
      if (early.length < 2) early.push(one);
      events.send({ data: stringifyJson(writeBottle(one)) });
      await events.drained();
    };
    const session = new Session({ tasks, caller, send, signal });
    await dispatcher.route(bottle, session);
    const [first, second] = early;
    if (first && !second && hasTag(first, "error")) return single(first);
    void session.idle().then(() => events.end());
    return events.response();
  }

  /** The last word of each recipient. */
  async function reply(bottle: Bottle, call: RouteCall): Promise<HttpResponse> {
    const { request, caller } = call;
    const last = new Map<Address, Bottle>();
    const isAsync = /\brespond-async\b/i.test(request.header("prefer") ?? "");
    // One recipient's result is held while another's is waited for.
    const holding = new Holding(caller.id);
    const send = async (one: Bottle) => {
      if (isAsync && last.has(one.from)) return;
      const isResult = one.act === "INFORM" && !hasTag(one, "partial") && !hasTag(one, "error");
      last.set(one.from, isResult ? holding.add(one) : one);
    };
    const signal = isAsync ? AbortSignal.abort() : call.signal;
    const session = new Session({ tasks, caller, send, signal, isUnary: true });
    try {
      await dispatcher.route(bottle, session);
      if (!isAsync) await session.idle();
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

  function upgrade(call: RouteCall): HttpResponse {
    const { request, caller } = call;
    const to = recipientOf(call);
    if (!request.wantsWebSocket) throw new ProtoError("invalid_request", hint);
    const open = (duplex: Duplex) => {
      const closed = () => sockets.delete(duplex);
      sockets.add(duplex);
      serveSocket(duplex, { dispatcher, request, caller, to, closed });
    };
    return { status: 101, webSocket: { limits, open } };
  }

  return createHttpService({
    routes: { "POST /": post, "POST /{name}": post, "GET /": upgrade, "GET /{name}": upgrade },
    authenticate: serving.authenticate,
    refuse: (error) => single(unaddressedRefusal(error), httpStatus(error.code)),
    hint,
    async close() {
      await serving.close();
      for (const duplex of sockets) void duplex.close();
    },
  });
}

/** The agent that the path names, if it does. */
function recipientOf({ params: { name } }: RouteCall): Address | undefined {
  const to = name === undefined ? undefined : toAddress(`agent:${name}`);
  if (name && !to) throw new ProtoError("not_found", `${quote(name)} is no I2I name.`);
  return to;
}

/** Bytes that are not UTF-8 reach us as U+FFFD, which is longer than what it stands for. */
async function bodyOf(request: HttpRequest, maxBytes: number): Promise<string> {
  const text = await request.text(maxBytes);
  const length = Number(request.header("content-length"));
  if (text.includes("\ufffd") && !text.includes("\0") && Buffer.byteLength(text) > length)
    throw new ProtoError("malformed", "This is not UTF-8. Save the bottle as UTF-8.");
  return text;
}

function single(bottle: Bottle, status = statusOf(bottle)): HttpResponse {
  const headers: Record<string, string> = { "content-type": bottleType };
  const wait = headerOf(bottle, names.retryAfter);
  if (wait) headers["retry-after"] = wait;
  if (status === 401) headers["www-authenticate"] = "Bearer";
  return { status, headers, body: writeBottle(bottle) };
}

function statusOf(bottle: Bottle): number {
  if (hasTag(bottle, "error")) return httpStatus(errorCodeOf(bottle));
  return bottle.act === "PROMISE" ? 202 : 200;
}
