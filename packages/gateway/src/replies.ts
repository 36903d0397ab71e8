import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { InFlight } from "@proto/core";
import type { HttpHandler } from "@proto/wire";

const pollMs = 20;

/** Open responses and WebSockets. Work is over before its reply has left, and an exit would cut that. */
export class Replies {
  readonly #open = new InFlight<Writable>();

  /** The same handler, with its replies watched. */
  watch(handler: HttpHandler): HttpHandler {
    return {
      ...handler,
      node: (request, response, next) => handler.node(request, response, this.#add(response, next)),
      upgrade: (request, socket, head, next) =>
        handler.upgrade(request, socket, head, this.#add(socket, next)),
    };
  }

  /** Resolves when no output waits for its reader, or `signal` aborts. A stream need not have ended. */
  async sent(signal: AbortSignal): Promise<void> {
    // A single check could fall between two writes, while the next is read from the store.
    for (let quiet = 0; quiet < 2 && this.#open.size > 0 && !signal.aborted; ) {
      await sleep(pollMs);
      quiet = this.#open.values().some(({ writableLength }) => writableLength > 0) ? 0 : quiet + 1;
    }
  }

  /** Gives a `next` that forgets the reply, which is then the host app's. */
  #add(reply: Writable, next: (() => void) | undefined): (() => void) | undefined {
    if (reply.destroyed) return next;
    const forget = this.#open.add(reply);
    reply.on("close", forget);
    if (!next) return undefined;
    return () => {
      forget();
      next();
    };
  }
}
