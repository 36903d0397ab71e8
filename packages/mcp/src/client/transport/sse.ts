import { setTimeout as sleep } from "node:timers/promises";
import { type Duplex, type DuplexListener, ProtoError } from "@proto/core";
import { readSse, statusError } from "@proto/wire";
import { type HttpTarget, isStream } from "./http-stream.js";

const orderMs = 100;

/**
 * The HTTP+SSE transport of 2024-11-05. All that the server says comes on one stream, whose first
 * event names the address to post to.
 */
export function sseDuplex({ http, url, name, limits }: HttpTarget): Duplex {
  const closing = new AbortController();
  const { signal } = closing;
  let listener: DuplexListener | undefined;
  let found: (endpoint: URL) => void;
  // Each post waits for the one before, since they could overtake each other.
  let posted = new Promise<URL>((resolve) => (found = resolve));

  const finish = (thrown: unknown) => {
    if (signal.aborted) return;
    const reason = ProtoError.from(thrown, "unavailable");
    closing.abort(reason);
    listener?.closed(reason);
  };

  const read = async () => {
    const reply = await http.request(url, { headers: { accept: "text/event-stream" }, signal });
    if (reply.status !== 200 || !isStream(reply)) {
      reply.discard();
      throw statusError(reply.status, name);
    }
    for await (const { event = "message", data } of readSse(reply.body, { limits })) {
      if (event === "message") listener?.frame(data);
      else if (event === "endpoint") {
        const endpoint = new URL(data, url);
        if (endpoint.origin === new URL(url).origin) found(endpoint);
        else
          throw new ProtoError("backend_failed", `"${name}" wants its messages at another origin.`);
      }
    }
    throw new ProtoError("unavailable", `"${name}" closed its stream.`);
  };

  const post = async (endpoint: URL, body: string) => {
    const headers = { "content-type": "application/json" };
    const reply = await http.request(endpoint, { method: "POST", headers, body, signal });
    reply.discard();
    if (reply.status >= 300) throw statusError(reply.status, name);
  };

  return {
    listen(given) {
      listener = given;
      read().catch(finish);
    },
    send(frame) {
      posted = posted.then(async (endpoint) => {
        // Some servers answer a post only when its work is done, which must not hold up the next.
        const accepted = post(endpoint, frame).catch(finish);
        await Promise.race([accepted, sleep(orderMs, undefined, { ref: false })]);
        return endpoint;
      });
    },
    async drained() {},
    close: async () => finish(new ProtoError("shutdown", "The connection was closed.")),
  };
}
