import type { Caller, Duplex, HttpRequest, Release } from "@proto/core";
import { holdRequest, watchCaller } from "@proto/wire";
import type { I2iServeOptions } from "../config.js";
import { refusal, unaddressedRefusal } from "../errors.js";
import type { Address } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { names, says } from "../wire/extensions.js";
import { writeBottle } from "../wire/write.js";
import type { Dispatcher } from "./dispatcher.js";
import { readBottle, Session } from "./session.js";

/** With this many bottles waiting their turn, no more are read. */
const maxWaiting = 64;

interface Opening {
  dispatcher: Dispatcher;
  options: I2iServeOptions;
  request: HttpRequest;
  caller: Caller;
  /** The agent that its path names, for whom each bottle then is. */
  to: Address | undefined;
  closed(): void;
}

/** Serves one WebSocket, a bottle to a message. */
export function serveSocket(duplex: Duplex, opening: Opening): void {
  const { dispatcher, options, request, caller, to } = opening;
  const send = (bottle: Bottle) => {
    duplex.send(writeBottle(bottle));
    return duplex.drained();
  };
  const stop = new AbortController();
  const session = new Session(dispatcher, options, { caller, send, signal: stop.signal });
  const refuse = (error: unknown) => send(unaddressedRefusal(error));
  // A cancel must not overtake its request.
  let queue = Promise.resolve();
  let waiting = 0;
  let resume: (() => void) | undefined;
  let isRevoked = false;
  const unwatch = watchCaller(dispatcher.serving, request, caller, (reason) => {
    isRevoked = true;
    void refuse(reason);
    void duplex.close();
  });

  const enqueue = (work: () => Promise<void>, release?: Release) => {
    if (++waiting === maxWaiting) resume ??= duplex.pause?.();
    queue = queue
      .then(() => (isRevoked ? undefined : work()))
      .catch(refuse)
      .finally(() => {
        release?.();
        if (--waiting > 0) return;
        resume?.();
        resume = undefined;
      });
  };

  /** The refusal names the bottle, so that its sender knows which to send again. */
  const turnAway = (text: string, error: unknown) => {
    try {
      const bottle = readBottle(text, to);
      if (!says(bottle, names.automatic)) void send(refusal(bottle, "agent:proto", error));
    } catch (unreadable) {
      void refuse(unreadable);
    }
  };

  duplex.listen({
    frame(text) {
      try {
        enqueue(() => session.receive(readBottle(text, to)), holdRequest(caller.id, text));
      } catch (error) {
        turnAway(text, error);
      }
    },
    refused: refuse,
    closed() {
      unwatch();
      stop.abort();
      opening.closed();
    },
  });
}
