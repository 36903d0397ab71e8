import type { IncomingMessage, ServerResponse } from "node:http";
import type { Writable } from "node:stream";
import { type HttpRequest, type HttpResponse, stringifyJson } from "@proto/core";
import { drained } from "../backpressure.js";
import { tooLarge } from "../lines.js";
import { callerLeft, keepAlive } from "./body.js";

/** Node's request, with what Express and its like may have added. */
export type NodeRequest = IncomingMessage & { baseUrl?: string; protocol?: string; body?: unknown };

export function fromNode(
  request: NodeRequest,
  response: Writable,
  address: Pick<HttpRequest, "base" | "path" | "query">,
): HttpRequest {
  let body: Promise<string> | undefined;
  return {
    method: request.method ?? "GET",
    base: address.base,
    path: address.path,
    query: address.query,
    raw: request,
    header: (name) => request.headers[name]?.toString(),
    text: (maxBytes) => (body ??= readBody(request, maxBytes)),
    onDisconnect(listener) {
      const closed = () => response.writableEnded || listener();
      if (response.destroyed) closed();
      else response.once("close", closed);
    },
  };
}

export async function sendNode(reply: HttpResponse, response: ServerResponse): Promise<void> {
  const { status, headers, body = "" } = reply;
  if (typeof body === "string") {
    response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
    return;
  }
  response.writeHead(status, headers).flushHeaders();
  const stop = keepAlive(reply, (comment) => response.write(comment));
  // The loop learns that the caller has left only with the next chunk, which may never come.
  if (response.destroyed) stop();
  else response.once("close", stop);
  // What comes in one turn of the loop is one chunk, since framing each costs more than making it.
  let [batch, hasRoom] = ["", true];
  const flush = () => {
    if (batch && !response.destroyed) hasRoom = response.write(batch);
    batch = "";
  };
  try {
    for await (const chunk of body) {
      if (response.destroyed) return;
      if (!batch) process.nextTick(flush);
      batch += chunk;
      if (batch.length >= response.writableHighWaterMark) flush();
      if (!hasRoom) await drained(response);
    }
    response.end(batch);
    batch = "";
  } finally {
    stop();
  }
}

function readBody(request: NodeRequest, maxBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge(maxBytes);
    if (request.readableEnded) return resolve(parsedBody(request, maxBytes));
    if (request.destroyed) throw callerLeft();
    const chunks: Buffer[] = [];
    let size = 0;
    // Past the limit the rest is read and dropped: closing would keep the refusal from the caller.
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else if (size - chunk.length <= maxBytes) reject(tooLarge(maxBytes));
    });
    request.on("end", () => resolve(`${chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)}`));
    request.on("error", (cause) => reject(callerLeft(cause)));
  });
}

/** A body that the host app has read. It is written out again, so that our own limits apply. */
function parsedBody({ body = "" }: NodeRequest, maxBytes: number): string {
  const text = typeof body === "string" || Buffer.isBuffer(body) ? `${body}` : stringifyJson(body);
  if (Buffer.byteLength(text) > maxBytes) throw tooLarge(maxBytes);
  return text;
}
